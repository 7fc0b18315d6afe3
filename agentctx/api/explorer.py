"""The report with the history behind it, in parts that a page can filter and add up.

Text that comes from a transcript stands once in `names`, and elsewhere as its place in that list.
Costs are picodollars. Times are seconds since 1970 on the user's wall clock.
"""

from typing import NamedTuple, TypedDict

from agentctx.api.base import Op, Reply
from agentctx.api.commits import Basis, State
from agentctx.api.limits import Limits
from agentctx.api.report import Report
from agentctx.api.scope import ScopeParams
from agentctx.api.sessions import Described
from agentctx.api.usage import Fate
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
    model: list[int | None]
    purpose: list[str]
    prompt: list[int]  # The number of the prompt that it served, or 0.
    context: list[int]
    output: list[int]
    cost: list[int | None]
    calls: list[list[int]]
    breaks: list[Break]


class Prompt(NamedTuple):
    number: int
    time: int
    subagents: int
    totals: Totals


class Detail(TypedDict):
    """What only a session's own page needs. It covers the whole session."""

    threads: list[Requests]
    prompts: list[Prompt]


class Commit(NamedTuple):
    id: int
    subject: int
    at: str
    project: int
    state: State
    pull: int | None  # Its place among the pull requests.
    counted_in: int | None  # The copy or the squash that has its cost.
    links: list[tuple[int, Basis]]  # Sessions, the most firmly linked first.


class Pull(NamedTuple):
    number: int
    title: int
    merged_at: str | None
    project: int


class Outcome(NamedTuple):
    """The part of a portion that led to the same thing."""

    session: int
    day: str
    model: int | None
    fate: Fate
    commit: int | None
    pull: int | None
    totals: Totals


class History(TypedDict):
    names: list[str]
    causes: list[Cause]
    sessions: list[Described]
    details: list[Detail]  # For each session.
    portions: list[Portion]
    commits: list[Commit]
    pulls: list[Pull]
    outcomes: list[Outcome]


class Explorable(Reply):
    report: Report
    history: History
    limits: Limits


EXPLORER = Op("explorer", ScopeParams, Explorable, runs="caller")
