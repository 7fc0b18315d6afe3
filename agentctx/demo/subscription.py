"""An invented Codex plan, with a five-hour and a weekly limit."""

from typing import Any

from agentctx.core import clock

FIVE_HOURS, WEEK = 300, 10_080  # Minutes.
POINTS = {FIVE_HOURS: 90, WEEK: 16}  # For a dollar.
ELSEWHERE = 0.2  # Dollars, before every third five-hour window.


class Subscription:
    def __init__(self, now: int) -> None:
        """Make a plan whose last week ends in two days."""
        self._weeks_end = now - now % clock.DAY + 2 * clock.DAY
        self._resets, self._usd, self._opened = dict.fromkeys(POINTS, 0), dict[int, float](), 0

    def charge(self, at: int, new: int, read: int, output: int) -> dict[str, Any]:
        """Count a request's tokens, and return the limits as Codex would note them."""
        usd = (new * 2.5 + read * 0.25 + output * 15) / 1e6
        if at >= self._resets[WEEK]:
            self._resets[WEEK] = at + (self._weeks_end - at) % (WEEK * clock.MINUTE)
            self._usd[WEEK] = 0
        if at >= self._resets[FIVE_HOURS]:
            self._resets[FIVE_HOURS], self._usd[FIVE_HOURS] = at + FIVE_HOURS * clock.MINUTE, 0
            self._opened += 1
            usd += ELSEWHERE if self._opened % 3 == 0 else 0
        said: dict[str, Any] = {"limit_id": "codex", "plan_type": "plus"}
        for name, minutes in ("primary", FIVE_HOURS), ("secondary", WEEK):
            self._usd[minutes] += usd
            said[name] = {
                "used_percent": min(100, int(self._usd[minutes] * POINTS[minutes])),
                "window_minutes": minutes,
                "resets_at": self._resets[minutes] // 1000,
            }
        return said
