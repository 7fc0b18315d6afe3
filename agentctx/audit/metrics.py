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


def metrics(stats: SessionStats, thresholds: Audit) -> Metrics:
    sessions, totals = stats["sessions"], stats.totals
    breaks = [each for each in stats.breaks if each.cause != cache.COMPACTION]
    main = [each for each in breaks if each.main]
    measured = stats["measured_edit_sessions"]
    return {
        "sessions": int(stats["sessions"]),
        "measured_sessions": int(stats["measured_sessions"]),
        "edit_sessions": int(stats["edit_sessions"]),
        "measured_edit_sessions": int(stats["measured_edit_sessions"]),
        "subagents": int(stats["subagents"]),
        "reads": int(stats["reads"]),
        "searches": int(stats["searches"]),
        "edits": int(stats["edits"]),
        "redundant_reads": int(stats["redundant_reads"]),
        "subagent_redundant_reads": int(stats["subagent_redundant_reads"]),
        "oversized_results": int(stats["oversized_results"]),
        "carried_tokens": int(stats["carried_tokens"]),
        "failed_calls": int(stats["failed_calls"]),
        "retries": int(stats["retries"]),
        "compactions": int(stats["compactions"]),
        "unmeasured_sessions": int(sessions - stats["measured_sessions"]),
        "main_thread_reads": int(stats["main_reads"]),
        "reads_before_first_edit": ratio(stats["early_reads"], sessions),
        "edits_per_session": ratio(stats["edits"], sessions),
        "read_to_edit_ratio": ratio(stats["read_to_edit"], sessions),
        "effective_tokens": round(stats["effective"]),
        "pre_edit_share": ratio(stats["pre_edit_effective"], stats["edit_effective"]),
        "pre_edit_tokens_per_session": ratio(stats["pre_edit_effective"], measured),
        "pre_edit_preliminary": measured < ENOUGH,
        "orientation_tokens_estimate": int(stats["early_reads"] * thresholds.tokens_per_file),
        "startup_context": ratio(stats["startup_context"], stats["started_sessions"]),
        "context_growth": ratio(stats["growth"], stats["grown_sessions"]),
        "tail_share": ratio(stats["tail_share"], stats["long_sessions"]),
        "repeated_files": sum(row.sessions > 1 for row in stats.reads().values()),
        "carried_cost_usd": dollars(stats["carried_cost"]),
        "edit_churn": ratio(stats["edit_churn"], sessions),
        "cache_engaged_sessions": int(stats["cached_sessions"]),
        "cache_engagement": ratio(stats["cached_sessions"], stats["measured_sessions"]),
        "cache_read_share": ratio(totals.cache_read, totals.tokens - totals.output),
        "cache_blind_sessions": int(stats["blind_sessions"]),
        "cache_breaks": len(main),
        "subagent_cache_breaks": len(breaks) - len(main),
        "cache_break_write_share": ratio(stats["break_writes"], stats["main_writes"]),
        "cache_break_extra_usd": dollars(sum(each.extra for each in main)),
    }
