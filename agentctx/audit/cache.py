"""Recognises a request that paid again for context that had been cached, and says why."""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from agentctx.core.clock import MINUTE
from agentctx.core.events import Request
from agentctx.core.rates import Billed

SHORT_TTL = 5 * MINUTE
OPENAI_TTL = 30 * MINUTE  # From gpt-5.6 on.
LONG_TTL = 60 * MINUTE
_GPT = re.compile(r"\bgpt-(\d{1,2})(?:[.-](\d{1,2}))?(?!\d)")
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
    """Return how many of the `carried` old tokens missed the cache, or 0 if few did."""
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


def ttl_after(request: Billed, before: int) -> int:
    """Return how long the cache lives, going by the model, or else by the latest write."""
    if fixed := fixed_ttl(request.model):
        return fixed
    if not request.cache_write:
        return SHORT_TTL if before == OPENAI_TTL else before
    return LONG_TTL if 2 * request.cache_write_1h >= request.cache_write else SHORT_TTL


@cache
def fixed_ttl(model: str) -> int:
    """Return the lifetime of the model's cache if the model alone decides it, else 0."""
    found = _GPT.search(model.lower())
    version = (int(found[1]), int(found[2] or 0)) if found else (0, 0)
    return OPENAI_TTL if (5, 6) <= version < (35, 0) else 0  # Azure spells 3.5 as 35.


def is_blind(requests: list[Request]) -> bool:
    """Return whether the cache was never read, although there was something in it in time."""
    if any(request.cache_read for request in requests):
        return False
    chances = sum(
        earlier.context >= LEAST_TOKENS
        and later.at - earlier.at <= (fixed_ttl(earlier.model) or SHORT_TTL)
        and later.model == earlier.model
        for earlier, later in pairwise(requests)
    )
    return chances >= (1 if any(request.cache_write for request in requests) else 2)
