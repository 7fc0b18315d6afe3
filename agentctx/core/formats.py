"""Numbers and names as people read them. The terminal and the reports use the same ones."""

from collections.abc import Iterable

TYPE_CHECKING = False  # The status line does without typing.
if TYPE_CHECKING:
    from agentctx.core.totals import PlainTotals


def count(number: float) -> str:
    """Return the number with three significant digits at most: 950, 12.3k, 4.56M."""
    for size, unit in ((10**12, "T"), (10**9, "B"), (10**6, "M"), (10**3, "k")):
        if abs(number) >= size * 0.9995:
            return f"{number / size:.3g}{unit}"
    return f"{number:.0f}"


def money(usd: float) -> str:
    if 0 < abs(usd) < 0.005:
        return "<$0.01"
    return f"{'-' if usd < 0 else ''}${abs(usd):,.2f}"


def spend(totals: "PlainTotals") -> str:
    """Return the cost, with a "+" if some requests have no price."""
    if not totals["unpriced_requests"]:
        return money(totals["cost_usd"])
    if totals["unpriced_requests"] == totals["requests"]:
        return "unpriced"
    return money(totals["cost_usd"]) + "+"


def percent(share: float | None) -> str:
    if share is None:
        return "n/a"
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def decimal(number: float | None) -> str:
    return "n/a" if number is None else f"{number:.1f}"


def minute(iso: str) -> str:
    return iso[:16].replace("T", " ")


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shorten(text: str, width: int) -> str:
    """Return the text cut to the width. A path loses its start, and anything else its end."""
    if len(text) <= width:
        return text
    is_path = "/" in text and " " not in text.partition("/")[0]
    return "…" + text[1 - width :] if is_path else text[: width - 1] + "…"


def session_name(id: str, title: str | None, width: int = 60) -> str:
    """Return the start of a session's id, which commands take, and then its title if it has one."""
    # A UUID of version 4 is random from its start. Other ids tend to begin with the time.
    short = id[:8] if id[13:15] == "-4" else id[:13] if id[13:15] == "-7" else id[:16]
    return shorten(f"{short} {title}", width) if title else short


def some(names: Iterable[object], most: int = 4) -> str:
    """Return the first few names, and how many more there are."""
    texts = list(map(str, names))
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def either(names: Iterable[str]) -> str:
    """Return "a, b or c"."""
    *most, last = names
    return f"{', '.join(most)} or {last}" if most else last


def duration(milliseconds: int) -> str:
    """Return a length of time in its two largest units: 45m, 2h 05m, 3d 4h."""
    hours, minutes = divmod(max(0, milliseconds) // 60_000, 60)
    if hours >= 24:
        return f"{hours // 24}d {hours % 24}h"
    return f"{hours}h {minutes:02}m" if hours else f"{minutes}m"


def limit_name(minutes: int, scope: str | None = None) -> str:
    """Return what to call a limit with such a window: "5-hour", "weekly" or "weekly (opus)"."""
    units = (1440, "day"), (60, "hour"), (1, "minute")
    size, unit = next(each for each in units if minutes % each[0] == 0)
    span = "weekly" if minutes == 10_080 else f"{minutes // size}-{unit}"
    return f"{span} ({scope})" if scope else span
