"""Brings kept figures up to date, by adding the replies that have come since."""

from collections.abc import Iterator

from agentctx.core import stamps
from agentctx.statusline import kept, readings, replies
from agentctx.statusline.kept import QUARTER_HOUR, Kept
from agentctx.statusline.readings import Reading
from agentctx.statusline.replies import Reply, Unusual

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentctx.api.statusline import StatusLine
    from agentctx.core.totals import PlainTotals

PICO = 10**12


def current(home: str, occasion: int, reading: Reading) -> "StatusLine | None":
    """Return the figures as the store would give them, or None if only the store can."""
    store, packed = kept.load(home)
    if occasion not in packed:
        return None
    try:
        old = kept.unpacked(packed[occasion])
        figures = _with_replies(old, reading)
        mark = readings.mark(reading, figures["session"])
        if reading.rate_limits and mark != old.reading:
            if not old.ends:
                return None
            readings.leave(store, reading, mark)
    except (Unusual, OSError, EOFError, ValueError, TypeError):
        return None
    return figures


def _with_replies(old: Kept, reading: Reading) -> "StatusLine":
    figures, seen = old.figures, old.replies
    for key, reply in _new_replies(old, reading.at // 1000):
        session, model, sent, output = reply
        if key not in seen:
            before = 0
        elif (earlier := seen[key]) and earlier[:3] == reply[:3]:
            before = earlier[3]  # Each of a response's lines has its usage so far.
        else:
            raise Unusual
        rates = next((each for above, each in old.rates.get(model, ()) if sum(sent) > above), None)
        if rates is None:
            raise Unusual
        added = (*((0, 0, 0, 0) if key in seen else sent), max(0, output - before))
        cost = sum(count * rate for count, rate in zip(added, rates, strict=False))
        figures["today"] = _plus(figures["today"], key not in seen, added, cost)
        if session == reading.session and (own := figures["session"]):
            figures["session"] = _plus(own, key not in seen, added, cost)
            if model in old.points:
                figures["points"] = figures.get("points", 0) + cost / PICO * old.points[model]
        elif session == reading.session:
            raise Unusual
        seen[key] = session, model, sent, max(output, before)
    return figures


def _new_replies(old: Kept, now: int) -> Iterator[tuple[int, Reply]]:
    start = now - now % QUARTER_HOUR
    for path, stamp in old.files.items():
        if (present := stamps.of(path)) == stamp:
            continue
        if not (path in old.ends and present and stamp and present[0] > stamp[0]):
            raise Unusual
        data = replies.appended(path, *old.ends[path])
        if old.may_learn and b'"modelUsage"' in data:
            raise Unusual
        yield from replies.within(data, start, start + QUARTER_HOUR)


def _plus(totals: "PlainTotals", requests: int, added: tuple[int, ...], cost: int) -> "PlainTotals":
    fresh, read, brief, hour, output = added
    return {
        "requests": totals["requests"] + requests,
        "input": totals["input"] + fresh,
        "cache_read": totals["cache_read"] + read,
        "cache_write": totals["cache_write"] + brief + hour,
        "cache_write_1h": totals["cache_write_1h"] + hour,
        "output": totals["output"] + output,
        "cost_usd": (round(totals["cost_usd"] * PICO) + cost) / PICO,
        "unpriced_requests": totals["unpriced_requests"],
    }
