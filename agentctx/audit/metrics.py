"""The audit's metrics, as docs/reference/metrics.md defines them.

A metric without a sample is None, never 0.
"""

from agentctx.api.audit import Metrics
from agentctx.audit import cache
from agentctx.audit.stats import SessionStats
from agentctx.core.settings import Audit
from agentctx.core.totals import dollars

ENOUGH = 5  # Sessions, below which the pre-edit share is called preliminary.


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def metrics(figures: SessionStats, thresholds: Audit) -> Metrics:
    sessions, totals = figures["sessions"], figures.totals
    breaks = [each for each in figures.breaks if each.cause != cache.COMPACTION]
    main = [each for each in breaks if each.main]
    measured = figures["measured_edit_sessions"]
    return {
        "sessions": int(figures["sessions"]),
        "measured_sessions": int(figures["measured_sessions"]),
        "edit_sessions": int(figures["edit_sessions"]),
        "measured_edit_sessions": int(figures["measured_edit_sessions"]),
        "subagents": int(figures["subagents"]),
        "reads": int(figures["reads"]),
        "searches": int(figures["searches"]),
        "edits": int(figures["edits"]),
        "redundant_reads": int(figures["redundant_reads"]),
        "subagent_redundant_reads": int(figures["subagent_redundant_reads"]),
        "oversized_results": int(figures["oversized_results"]),
        "carried_tokens": int(figures["carried_tokens"]),
        "failed_calls": int(figures["failed_calls"]),
        "retries": int(figures["retries"]),
        "compactions": int(figures["compactions"]),
        "unmeasured_sessions": int(sessions - figures["measured_sessions"]),
        "main_thread_reads": int(figures["main_reads"]),
        "reads_before_first_edit": ratio(figures["early_reads"], sessions),
        "edits_per_session": ratio(figures["edits"], sessions),
        "read_to_edit_ratio": ratio(figures["read_to_edit"], sessions),
        "effective_tokens": round(figures["effective"]),
        "pre_edit_share": ratio(figures["pre_edit_effective"], figures["edit_effective"]),
        "pre_edit_tokens_per_session": ratio(figures["pre_edit_effective"], measured),
        "pre_edit_preliminary": measured < ENOUGH,
        "orientation_tokens_estimate": int(figures["early_reads"] * thresholds.tokens_per_file),
        "startup_context": ratio(figures["startup_context"], figures["started_sessions"]),
        "context_growth": ratio(figures["growth"], figures["grown_sessions"]),
        "tail_share": ratio(figures["tail_share"], figures["long_sessions"]),
        "repeated_files": sum(row.sessions > 1 for row in figures.reads().values()),
        "carried_cost_usd": dollars(figures["carried_cost"]),
        "edit_churn": ratio(figures["edit_churn"], sessions),
        "cache_engaged_sessions": int(figures["cached_sessions"]),
        "cache_engagement": ratio(figures["cached_sessions"], figures["measured_sessions"]),
        "cache_read_share": ratio(totals.cache_read, totals.tokens - totals.output),
        "cache_blind_sessions": int(figures["blind_sessions"]),
        "cache_breaks": len(main),
        "subagent_cache_breaks": len(breaks) - len(main),
        "cache_break_write_share": ratio(figures["break_writes"], figures["main_writes"]),
        "cache_break_extra_usd": dollars(sum(each.extra for each in main)),
    }
