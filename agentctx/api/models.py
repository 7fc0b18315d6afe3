"""The language models at hand, and the one that is picked."""

from typing import NamedTuple, NotRequired, TypedDict

from agentctx.api.base import Op, Reply
from agentctx.core.totals import PlainTotals


class ModelsParams(NamedTuple):
    name: str | None = None  # The model to pick. "none" clears this and `uses`.
    uses: str | None = None  # A list with commas.
    test: bool = False


class Available(TypedDict):
    name: str
    evidence: str
    lacks: str | None


class CramModel(TypedDict):
    file: str
    model: str
    gateway: str | None
    headers: list[str]


class Budget(TypedDict):
    max_usd: float
    spent_usd: float


class Answer(TypedDict):
    name: str
    model: str
    text: str
    seconds: float
    simulated: bool
    cut: bool
    totals: PlainTotals | None


class Models(Reply):
    model: str | None
    overridden_by: str | None
    priced: bool | None
    uses: list[str]
    budget: Budget
    test: Answer | None
    file: NotRequired[str]  # Where a choice was saved. Otherwise the next two are there.
    available: NotRequired[list[Available]]
    cram: NotRequired[CramModel | None]


# The keys and the PATH that count are the shell's, not the daemon's.
MODELS = Op("models", ModelsParams, Models, runs="caller")
