"""The audit with what a document adds to it: spending by day, and the most expensive sessions."""

from typing import TypedDict

from agentctx.api.audit import Audit
from agentctx.api.base import Op
from agentctx.api.scope import ScopeParams
from agentctx.api.sessions import Described
from agentctx.api.usage import Row
from agentctx.core.totals import PlainTotals


class Mark(TypedDict):
    """A request at which the cache was lost."""

    index: int
    cause: str
    extra_usd: float


class ChartedSession(Described):
    totals: PlainTotals
    context: list[int]  # Tokens, for each request.
    marks: list[Mark]


class Report(Audit):
    days: list[Row]
    sessions: list[ChartedSession]
    made_at: str


class PrintedReport(Report):
    document: str


class SavedReport(Report):
    file: str


REPORT = Op("report", ScopeParams, Report)
