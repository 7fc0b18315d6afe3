"""Deterministic rules that turn figures into advice. Adding one takes a function and a row."""

from collections.abc import Callable

from agentctx.api import audit as api
from agentctx.audit.findings import caching, reading, rework, startup
from agentctx.audit.findings.base import Case, Finding
from agentctx.core.totals import dollars

# The first seven ids are cram-ai's.
RULES: dict[str, Callable[[Case], Finding | None]] = {
    "repeated-reads": reading.repeated_reads,
    "high-orientation": reading.high_orientation,
    "oversized-results": reading.oversized_results,
    "cache-blind": caching.cache_blind,
    "retry-loops": rework.failed_calls,
    "edit-churn": rework.edit_churn,
    "context-bloat": reading.context_bloat,
    "redundant-reads": reading.redundant_reads,
    "same-command-retry-loops": rework.same_call_retries,
    "idle-cache-rebuilds": caching.idle_cache_rebuilds,
    "cache-break-storms": caching.cache_break_storms,
    "unused-mcp-servers": startup.unused_mcp_servers,
    "heavy-startup": startup.heavy_startup,
}


def findings(case: Case) -> list[api.Finding]:
    """The most valuable first."""
    found = [(id, finding) for id, rule in RULES.items() if (finding := rule(case))]
    found.sort(key=lambda pair: (-pair[1].cost, -pair[1].tokens))
    return [
        {
            "id": id,
            "title": finding.title,
            "evidence": finding.evidence,
            "fix": finding.fix,
            "verify": finding.verify,
            "sample_size": finding.sample,
            "sample_unit": finding.unit,
            "tokens": finding.tokens,
            "cost_usd": dollars(finding.cost),
            "basis": finding.basis,
        }
        for id, finding in found
    ]
