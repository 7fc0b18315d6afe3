"""What the smart readers have saved or lost. Savings are positive."""

from typing import Literal, TypedDict

from agentctx.api.base import Op
from agentctx.api.scope import Scoped, ScopeParams


class Gross(TypedDict):
    """What the readers returned, beside what the agent's own tools would have."""

    returned_tokens: int
    native_tokens: int
    saved_tokens: int
    share: float | None
    strategies: dict[str, int]


class NetPart(TypedDict):
    name: str
    count: int
    tokens: int
    usd: float | None


class Net(TypedDict):
    """The effect on the bill, for the calls that were found in a transcript."""

    calls: int
    sessions: int
    saved_tokens: int
    saved_usd: float | None
    parts: list[NetPart]


class Idle(TypedDict):
    """Sessions that paid for the tool list and used no reader."""

    sessions: int
    cost_usd: float


class Savings(Scoped):
    calls: int
    gross: Gross
    net: Net | None
    unmatched_calls: int
    idle: Idle
    basis: Literal["estimate"]


SAVINGS = Op("savings", ScopeParams, Savings)
