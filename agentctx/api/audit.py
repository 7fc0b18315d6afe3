"""The audit: what was spent, on what, and what to change."""

from typing import NotRequired, TypedDict

from agentctx.api.advice import Advised
from agentctx.api.base import Coverage, Op, Qualified, Reply
from agentctx.api.scope import Scoped, ScopeParams


class Metrics(TypedDict):
    """The manual defines each metric. One without a sample is None, never 0."""

    sessions: int
    measured_sessions: int
    unmeasured_sessions: int
    edit_sessions: int
    measured_edit_sessions: int
    subagents: int
    reads: int
    main_thread_reads: int
    searches: int
    edits: int
    redundant_reads: int
    subagent_redundant_reads: int
    oversized_results: int
    carried_tokens: int
    carried_cost_usd: float
    failed_calls: int
    retries: int
    compactions: int
    reads_before_first_edit: float | None
    edits_per_session: float | None
    read_to_edit_ratio: float | None
    effective_tokens: int
    pre_edit_share: float | None
    pre_edit_tokens_per_session: float | None
    pre_edit_preliminary: bool
    orientation_tokens_estimate: int
    startup_context: float | None
    context_growth: float | None
    tail_share: float | None
    repeated_files: int | None
    edit_churn: float | None
    cache_engaged_sessions: int
    cache_engagement: float | None
    cache_read_share: float | None
    cache_blind_sessions: int
    cache_breaks: int
    subagent_cache_breaks: int
    cache_break_write_share: float | None
    cache_break_extra_usd: float


class Amount(TypedDict):
    tokens: int
    cost_usd: float


class LedgerLine(Amount):
    label: str
    cause: NotRequired[str]  # Only at the top level.
    # The part that was written or first sent, and the part that was sent again. A team has neither.
    new: NotRequired[Amount]
    carried: NotRequired[Amount]
    children: NotRequired[list["LedgerLine"]]


class Explained(Qualified, Advised):
    """Totals, with where they went and what to change."""

    metrics: Metrics
    ledger: list[LedgerLine]
    basis: dict[str, str]


class Audit(Scoped, Explained):
    pass


class LatestHistory(TypedDict):
    """Where to look when a scope is empty: the 30 days that end with the latest session."""

    since: str | None  # None if they are the last 30 days.
    last_day: str
    all_projects: bool


class LatestAudit(LatestHistory):
    audit: Audit


class FirstAudit(Audit):
    """An audit for which the user named no period."""

    latest: NotRequired[LatestAudit]  # Only if the last 30 days are empty.


class Latest(Reply):
    found: LatestHistory | None  # None if the scope has sessions, or there are none at all.


class TeamAudit(Audit):
    team: Coverage


AUDIT = Op("audit", ScopeParams, Audit)
LATEST_HISTORY = Op("latest_history", ScopeParams, Latest)
TEAM_AUDIT = Op("team_audit", ScopeParams, TeamAudit, runs="caller")
