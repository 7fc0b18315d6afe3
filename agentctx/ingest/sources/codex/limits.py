"""Codex's readings of its limits, which it notes beside its token counts."""

from collections.abc import Iterator

from agentctx.core.caller import Caller
from agentctx.core.clock import instant
from agentctx.core.events import Quota
from agentctx.ingest.sources.codex.records import Outline

MAIN = "codex"


def source(caller: Caller) -> str:
    return (
        "Codex notes one with each response when it is signed in with a ChatGPT plan "
        "(`codex login`). An API key has no such limits."
    )


def has_readings(event: Outline) -> bool:
    """Return whether a token count has any. Without a plan, the object is there but empty."""
    return bool(event.rate_limits and (event.rate_limits.primary or event.rate_limits.secondary))


def in_event(event: Outline, at: int) -> Iterator[Quota]:
    if not (said := event.rate_limits):
        return
    name = "" if said.limit_id == MAIN else (said.limit_id or "")[:80]
    for window in said.primary, said.secondary:
        if window and (used := window.used_percent) is not None:
            left = window.resets_in_seconds
            resets_at = instant(window.resets_at) or (0 if left is None else at + left * 1000)
            refused = used >= 100 and bool(said.rate_limit_reached_type)
            plan = (said.plan_type or "")[:40]
            yield Quota(name, window.window_minutes or 0, resets_at, used, at, at, refused, plan)


def cached(caller: Caller) -> list[Quota]:
    """Return nothing: the transcripts have all of Codex's readings."""
    return []
