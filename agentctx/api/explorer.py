"""The report with the history behind it, in parts that a page can filter and add up.

Text that comes from a transcript stands once in `names`, and elsewhere as its place in that list.
Costs are picodollars. Times are seconds since 1970 on the user's wall clock.
"""

from typing import NamedTuple, TypedDict

from agentctx.api.base import Op, Reply
from agentctx.api.report import Report
from agentctx.api.scope import ScopeParams
from agentctx.api.sessions import Described
from agentctx.core.totals import Totals


class Cause(NamedTuple):
    """A line of the ledger."""

    parent: int | None  # Its place among the causes.
    name: int
    key: str  # Only at the top level, as `file_reads`.


class Portion(NamedTuple):
    """What one session sent to one model on one day."""

    session: int
    day: str | None  # None for what lies outside the report. Only the session's page counts that.
    model: int | None  # None if the session was at work that day without a recorded request.
    totals: Totals
    resent: int  # The part of the cost that went on sending tokens again.
    causes: list[int]  # These three are columns. Each cause stands without those below it.
    tokens: list[int]
    costs: list[int]


class Break(NamedTuple):
    request: int  # Its place in the thread.
    cause: str
    extra: int


class Requests(TypedDict):
    """A thread's requests, in columns."""

    role: str
    name: int
    time: list[int]
    model: list[int]
    purpose: list[str]
    context: list[int]
    output: list[int]
    cost: list[int | None]
    calls: list[list[int]]
    breaks: list[Break]


class History(TypedDict):
    names: list[str]
    causes: list[Cause]
    sessions: list[Described]
    threads: list[list[Requests]]  # For each session.
    portions: list[Portion]


class Explorable(Reply):
    report: Report
    history: History


EXPLORER = Op("explorer", ScopeParams, Explorable, runs="caller")
