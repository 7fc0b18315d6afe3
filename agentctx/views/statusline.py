"""The status line's text. A part that is not known is left out."""

import time

from agentctx.core.formats import count, money, shorten, spend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentctx.api.statusline import StatusLine

LONGEST_ALERT = 120
_CONTEXT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def line(said: dict[str, object], known: "StatusLine", now: float) -> str:
    """Return the line. `said` is from Claude Code, in any shape, and `known` from the store."""
    parts = [
        _session(said, known),
        f"today {spend(known['today'])}" if "today" in known else "",
        _limit("5h", said, "five_hour", now, known.get("points")),
        _limit("week", said, "seven_day", now),
        _context(said.get("context_window")),
        _cache(said.get("prompt_cache"), now),
        known.get("alert") and _alert(known["alert"]),
    ]
    return " | ".join(filter(None, parts))


def _alert(text: str) -> str:
    from agentctx.core.text import shown  # Few lines have an alert.

    return f"! {shorten(shown(text), LONGEST_ALERT)}"


def _session(said: dict[str, object], known: "StatusLine") -> str:
    totals, theirs = known.get("session"), _number(said, "cost", "total_cost_usd")
    if totals and (totals["requests"] > totals["unpriced_requests"] or not theirs):
        return f"session {spend(totals)}"
    return "" if theirs is None else f"session {money(theirs)}"


def _limit(name: str, said: object, window: str, now: float, own: float | None = None) -> str:
    """Return how much of a window is used, with the session's part of it and a reset today."""
    used = _number(said, "rate_limits", window, "used_percentage")
    resets = _number(said, "rate_limits", window, "resets_at")
    if used is None or (resets and resets <= now):
        return ""
    remarks = [f"~{min(own, used):.0f} here"] if own and min(own, used) >= 0.5 else []
    if resets and resets - now < 12 * 3600:
        remarks.append(f"until {time.strftime('%H:%M', time.localtime(resets + 30))}")
    return f"{name} {used:.0f}%" + (f" ({', '.join(remarks)})" if remarks else "")


def five_hour_reset(said: dict[str, object]) -> float | None:
    return _number(said, "rate_limits", "five_hour", "resets_at")


def last_context(window: object) -> float:
    """Return the tokens that the last request sent, or 0 if Claude Code does not say."""
    return sum(_number(window, "current_usage", name) or 0 for name in _CONTEXT)


def _context(window: object) -> str:
    if not (tokens := last_context(window) or _number(window, "total_input_tokens") or 0):
        return ""
    share = _number(window, "used_percentage")
    return f"context {count(tokens)}" + ("" if share is None else f" ({share:.0f}%)")


def _cache(cache: object, now: float) -> str:
    """Return the time left, and until when, since an idle session's line is not drawn again."""
    if not isinstance(cache, dict) or not (expiry := _number(cache, "expires_at")):
        return ""
    if expiry <= now or cache.get("warm") is False:
        return "cache cold"
    left = f"{(expiry - now) // 60:.0f}m" if expiry - now >= 60 else "<1m"
    return f"cache {left} (until {time.strftime('%H:%M', time.localtime(expiry))})"


def _number(value: object, *path: str) -> float | None:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, int | float) and 0 <= value < 1e11 else None
