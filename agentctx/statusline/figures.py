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
    figures = old.figures
    for key, reply in _new_replies(old, reading.at // 1000):
        requests, added = _beyond_what_is_counted(old, key, reply)
        cost = _cost(old, reply, added)
        figures["today"] = _plus(figures["today"], requests, added, cost)
        if reply.session == reading.session:
            if not (own := figures["session"]):
                raise Unusual
            figures["session"] = _plus(own, requests, added, cost)
            if points := old.points.get(reply.model):
                figures["points"] = figures.get("points", 0) + cost / PICO * points
    return figures


def _beyond_what_is_counted(old: Kept, key: int, reply: Reply) -> tuple[int, Reply]:
    """Count the reply, and return the requests and the usage that it adds.

    Each of a response's lines has its usage so far, of which only the output can grow.
    """
    if key not in old.replies:
        old.replies[key] = reply
        return 1, reply
    earlier = Reply(*old.replies[key] or ())
    if earlier._replace(output=reply.output) != reply:
        raise Unusual
    old.replies[key] = reply._replace(output=max(reply.output, earlier.output))
    return 0, Reply(output=max(0, reply.output - earlier.output))


def _cost(old: Kept, reply: Reply, added: Reply) -> int:
    """Return what the added part costs, at the rates for the whole reply's context."""
    for above, rates in old.rates.get(reply.model, ()):
        if sum(reply.sent) > above:
            counts = *added.sent, added.output, 0  # The last rate is for web searches.
            return sum(count * rate for count, rate in zip(counts, rates, strict=True))
    raise Unusual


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


def _plus(totals: "PlainTotals", requests: int, added: Reply, cost: int) -> "PlainTotals":
    fresh, read, brief, hour = added.sent
    return {
        "requests": totals["requests"] + requests,
        "input": totals["input"] + fresh,
        "cache_read": totals["cache_read"] + read,
        "cache_write": totals["cache_write"] + brief + hour,
        "cache_write_1h": totals["cache_write_1h"] + hour,
        "output": totals["output"] + added.output,
        "cost_usd": (round(totals["cost_usd"] * PICO) + cost) / PICO,
        "unpriced_requests": totals["unpriced_requests"],
    }
