"""What an agent's own session and its project have cost."""

from typing import NamedTuple, TypedDict

from agentctx.api.audit import Audit, LedgerLine
from agentctx.api.base import Op, Reply
from agentctx.api.limits import LimitsInBrief
from agentctx.core.totals import PlainTotals


class SpendingParams(NamedTuple):
    days: int = 30
    thread: str = ""  # This and `call` are the ids by which agents say who is asking.
    call: str = ""


class OwnSession(TypedDict):
    id: str
    title: str | None
    is_callers: bool  # If not, it is the project's latest.
    totals: PlainTotals
    context: int
    ledger: list[LedgerLine]


class Spending(Reply, total=False):
    still_reading: float  # The share that is done. With it, there is no other field.
    session: OwnSession | None
    project: Audit
    limits: LimitsInBrief | None


SPENDING = Op("spending", SpendingParams, Spending)
