"""Billed tokens and their cost, grouped."""

from typing import Literal, NamedTuple, TypedDict

from agentctx.api.base import Coverage, Ingested, Op, Qualified
from agentctx.core.totals import PlainTotals


class UsageParams(NamedTuple):
    by: str = "day"
    since: str | None = None
    until: str | None = None
    agent: str | None = None
    repo: str | None = None
    reingest: bool = False
    session: str | None = None  # A prefix.


class Row(PlainTotals):
    key: str


class UnmeasuredRow(Row):
    """A row that also has sessions whose usage is not recorded."""

    unmeasured_sessions: int


class SessionRow(Row):
    title: str | None


class Window(Row):
    """Five hours of one agent's use."""

    agent: str
    start: str
    end: str
    active: bool
    tokens_per_minute: float
    usd_per_hour: float | None
    projected_usd: float | None


# The key of the last row of a unit of work, which holds all that no other row does.
REST = "(rest)"
# What became of spend: a commit's state, or why there is no commit.
Fate = Literal["kept", "reverted", "dropped", "uncommitted", "no_edits", "no_repository"]


class FateRow(PlainTotals):
    key: Fate


class RateLimit(TypedDict):
    agent: str
    limit: str
    window_minutes: int | None
    used_percent: float
    recorded_at: str
    resets_at: str | None
    expired: bool


class UsageExtras(Ingested, total=False):
    rate_limits: list[RateLimit]
    team: Coverage
    incomplete: dict[str, list[str]]  # By a row's key: fields that one of its agents omits.
    fates: list[FateRow]  # With `--by commit` or `pr`.


class Usage(UsageExtras, Qualified):
    by: str
    rows: list[Row]  # With `--by block`, each is a Window.
    unmeasured_sessions: int


USAGE = Op("usage", UsageParams, Usage)
TEAM_USAGE = Op("team_usage", UsageParams, Usage, runs="caller")
