"""How a session ran, in so few figures that those of a long history fit in memory."""

import sys
from functools import lru_cache
from typing import NamedTuple

from agentctx.audit import cache
from agentctx.audit.whatif.course import Compaction, Course
from agentctx.audit.whatif.pricing import FAST_TIERS


class Profile(NamedTuple):
    last_at: int
    version: str
    model: str  # Of the main thread's last request.
    models: frozenset[str]
    subagent_models: frozenset[str]
    effort: str
    is_fast: bool
    lifetimes: dict[bool, int]  # Of the cache, for the main thread (True) and for subagents.
    peak: int
    startup: int
    parts: frozenset[str]
    used: tuple[str, ...]
    compactions: list[Compaction]
    orientation: tuple[int, int] | None
    turns: int
    touched: tuple[str, ...]
    instructed: int


def profile_of(course: Course, last_at: int) -> Profile | None:
    """Return the session's profile, or None if it made no request."""
    if not (threads := [thread for thread in course.threads if thread.turns]):
        return None
    main, lifetimes = threads[0], {}  # A review may be all the work of a subagent.
    for thread in threads:
        for turn in (turn for turn in reversed(thread.turns) if turn.cache_write):
            lifetimes[thread.main] = cache.ttl_after(turn, cache.SHORT_TTL)
            break
    return Profile(
        last_at,
        sys.intern(course.version),
        sys.intern(main.turns[-1].model),
        _shared(frozenset(turn.model for thread in threads for turn in thread.turns)),
        _shared(frozenset(turn.model for thread in threads[1:] for turn in thread.turns)),
        sys.intern(course.effort),
        any(tier in main.turns[-1].tier.split("+") for tier in FAST_TIERS),
        lifetimes,
        main.peak,
        main.turns[0].startup,
        _shared(frozenset(part.name for part in main.parts)),
        tuple(map(sys.intern, course.used)),
        [each for thread in threads for each in thread.compactions],
        course.orientation,
        len(main.turns),
        tuple(map(sys.intern, course.touched)),
        course.instructed,
    )


@lru_cache(256)
def _shared(names: frozenset[str]) -> frozenset[str]:
    """Return an equal set that is in memory already: most sessions have the same ones."""
    return names
