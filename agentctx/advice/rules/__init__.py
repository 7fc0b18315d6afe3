"""Deterministic rules that turn evidence into advice. Adding one takes a function and a row."""

from collections.abc import Callable, Iterable

from agentctx.advice.advice import Advice
from agentctx.advice.evidence import Evidence
from agentctx.advice.replays import Replays
from agentctx.advice.rules import caching, reading, rework, startup
from agentctx.advice.rules.cache_lifetime import cache_lifetime
from agentctx.advice.rules.compaction import compaction
from agentctx.advice.rules.fresh_start import fresh_start
from agentctx.advice.rules.instructions import move_instructions
from agentctx.advice.rules.output_cap import output_cap
from agentctx.advice.rules.own_tools import own_tools
from agentctx.advice.rules.trade_offs import trade_offs
from agentctx.advice.rules.unused import unused

# Waste that the figures show. The first seven ids are cram-ai's.
FINDINGS: dict[str, Callable[[Evidence], Advice | None]] = {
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
# Changes that a replay can price. Each is asked about every agent.
LEVERS: list[Callable[[Evidence, Replays], Iterable[Advice | None]]] = [
    compaction,
    output_cap,
    cache_lifetime,
    unused,
    fresh_start,
    trade_offs,
]


def advise(evidence: Evidence) -> list[Advice]:
    """Return all advice: the largest replayed saving first, and then the most expensive waste.

    The best change for a finding takes its place, so that one thing never has two amounts.
    """
    findings = {id: found for id, rule in FINDINGS.items() if (found := rule(evidence))}
    changes = [a for each in evidence.replays for rule in LEVERS for a in rule(evidence, each) if a]
    changes += move_instructions(evidence)
    changes.sort(key=_rank)
    changes += own_tools(evidence, findings)
    listed = []
    for change in changes:
        if change.action and change.action.id in evidence.setup.applied:
            continue
        if id := next((id for id in change.answers if id in findings), None):
            change = change._replace(answered=id, waste=findings.pop(id).waste)
        listed.append(change)
    listed += (finding._replace(id=id) for id, finding in findings.items())
    return sorted(listed, key=_rank)


def _rank(advice: Advice) -> tuple[int, int, int]:
    return -advice.saving.usual if advice.saving else 0, -advice.waste.cost, -advice.waste.tokens
