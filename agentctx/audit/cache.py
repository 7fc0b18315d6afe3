"""Recognises a request that paid again for context that had been cached, and says why."""

from itertools import pairwise
from typing import NamedTuple

from agentctx.core.clock import MINUTE
from agentctx.core.events import Request

SHORT_TTL = 5 * MINUTE
LONG_TTL = 60 * MINUTE
# Caches work in blocks and agents rewrite the last few messages, so small losses are normal.
LEAST_TOKENS = 1024
LEAST_SHARE = 0.2

IDLE = "idle past the TTL"
MODEL_SWITCH = "model switch"
COMPACTION = "compaction"
TOOLS_CHANGED = "tool list changed"
UNEXPLAINED = "unexplained"


class Break(NamedTuple):
    cause: str
    tokens: int
    extra: int  # Picodollars above what reading those tokens would have cost.


def lost(previous: Request, request: Request, carried: int) -> int:
    """How many of the `carried` old tokens should have come from the cache, if notably many."""
    # OpenAI and Google cache all of a prompt unasked. Anthropic caches only what was written.
    asked = previous.cache_write or request.cache_write
    cached = min(previous.cache_read + previous.cache_write if asked else previous.context, carried)
    missing = cached - request.cache_read
    return missing if missing >= max(LEAST_TOKENS, LEAST_SHARE * cached) else 0


def cause(previous: Request, request: Request, ttl: int, tools_changed: bool) -> str:
    if request.model != previous.model or request.tier != previous.tier:
        return MODEL_SWITCH
    if request.at - previous.at > ttl:
        return IDLE
    return TOOLS_CHANGED if tools_changed else UNEXPLAINED


def ttl_after(request: Request, before: int) -> int:
    """How long the cache lives, going by the latest write."""
    if not request.cache_write:
        return before
    return LONG_TTL if 2 * request.cache_write_1h >= request.cache_write else SHORT_TTL


def is_blind(requests: list[Request]) -> bool:
    """Never read from the cache, although there was something to read and time to read it."""
    if any(request.cache_read for request in requests):
        return False
    chances = sum(
        earlier.context >= LEAST_TOKENS
        and later.at - earlier.at <= SHORT_TTL
        and later.model == earlier.model
        for earlier, later in pairwise(requests)
    )
    return chances >= (1 if any(request.cache_write for request in requests) else 2)
