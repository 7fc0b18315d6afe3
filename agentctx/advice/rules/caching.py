"""Findings about the prompt cache."""

from collections import Counter
from statistics import median

from agentctx.advice.advice import Advice, Waste
from agentctx.advice.evidence import Evidence, amount
from agentctx.audit import cache
from agentctx.core.clock import MINUTE
from agentctx.core.formats import count, plural

_REMEDIES = {
    cache.MODEL_SWITCH: "Choose the model when a session starts, and use a subagent for another.",
    cache.TOOLS_CHANGED: "Connect MCP servers and plugins before a session, not during it.",
    cache.UNEXPLAINED: "Look for whatever changes the start of the prompt: hooks that inject the "
    "time, a gateway that spreads requests over regions, or edits to instruction files.",
}


def cache_blind(evidence: Evidence) -> Advice | None:
    if not (sessions := evidence.metrics["cache_blind_sessions"]):
        return None
    return Advice(
        "Some sessions never read from the cache",
        f"{sessions} of {plural(evidence.metrics['measured_sessions'], 'measured session')} paid "
        "the full price for the whole context on every request.",
        "Check that your gateway passes cache controls on, that DISABLE_PROMPT_CACHING is unset, "
        "and that nothing changes the start of the prompt.",
        "Cache engagement in `agentctx audit --days 1` should cover every session.",
        sessions,
        "session",
        amount(evidence.pool("blind")),
    )


def idle_cache_rebuilds(evidence: Evidence) -> Advice | None:
    if not (breaks := [each for each in evidence.stats.breaks if each.cause == cache.IDLE]):
        return None
    tokens = sum(each.tokens for each in breaks)
    pause = median(each.idle for each in breaks) / MINUTE
    return Advice(
        "Pauses let the cache expire",
        f"{plural(len(breaks), 'request')} came after the cache had expired (median pause "
        f"{pause:,.0f} min), and paid again for {count(tokens)} tokens.",
        "Compact before a long pause, or start a new session after it.",
        "`agentctx audit --layer cache` lists each break.",
        len(breaks),
        "cache break",
        Waste(tokens, sum(each.extra for each in breaks), "measured"),
    )


def cache_break_storms(evidence: Evidence) -> Advice | None:
    if not (breaks := [each for each in evidence.stats.breaks if each.storm]):
        return None
    reasons = Counter(each.cause for each in breaks).most_common()
    sessions = int(evidence.stats["storm_sessions"])
    return Advice(
        "The cache breaks again and again",
        f"{plural(sessions, 'session')} lost the cache {len(breaks)} times without a pause: "
        f"{', '.join(f'{why} ({times})' for why, times in reasons)}.",
        _REMEDIES[reasons[0][0]],
        "`agentctx audit --layer cache` should show no runs of breaks in new sessions.",
        len(breaks),
        "cache break",
        Waste(sum(each.tokens for each in breaks), sum(each.extra for each in breaks), "measured"),
    )
