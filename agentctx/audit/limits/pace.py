"""When a window runs out, at the pace at which it has been used of late."""

from typing import NamedTuple

from agentctx.audit.limits.windows import FULL, Window
from agentctx.core.clock import DAY, MINUTE

HOUR = 60 * MINUTE


class Pace(NamedTuple):
    used: float
    per_hour: float
    # At the fastest, the middle and the slowest pace. None where the reset comes first.
    earliest: int | None
    runs_out_at: int | None
    latest: int | None


def of_window(window: Window, unread: float, now: int) -> Pace:
    """Return the paces of two recent spans and of the whole window. `unread` is in points."""
    used = max(window.used, min(FULL, window.used + unread))
    spans = recent_spans(window)
    shortest = DAY if spans[0] == DAY else HOUR / 4  # A first burst is no pace.
    age = now - window.starts_at
    fast, middle, slow = sorted(
        (
            (used - used_at(window, now - span)) / max(shortest, span)
            for span in (min(each, age) for each in (*spans, age))
        ),
        reverse=True,
    )

    def end(pace: float) -> int | None:
        if window.ran_out_at or used >= FULL:
            return window.ran_out_at or now
        lasts = pace * (window.resets_at - now) <= FULL - used
        return None if lasts else now + round((FULL - used) / pace)

    return Pace(used, middle * HOUR, end(fast), end(middle), end(slow))


def recent_spans(window: Window) -> tuple[int, int]:
    """Return the spans over which a pace is taken. People sleep, so a long window's are days."""
    return (DAY, 3 * DAY) if window.limit.minutes * MINUTE > 2 * DAY else (HOUR // 2, HOUR)


def used_at(window: Window, at: int) -> float:
    """Return the percentage at a time, on a straight line between the readings around it."""
    since, before, at = window.starts_at, 0.0, max(at, window.starts_at)
    for until, after in window.readings:
        if until >= at:
            return before + (after - before) * (at - since) / (until - since or 1)
        since, before = until, after
    return before
