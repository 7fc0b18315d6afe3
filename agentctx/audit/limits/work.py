"""The local requests that count against each window, and the stretches between its readings."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from agentctx.audit.limits.windows import FULL, Limit, Reading, Window
from agentctx.core.clock import MINUTE
from agentctx.core.prices import PriceTable
from agentctx.core.rates import STAND_IN
from agentctx.core.totals import Totals, dollars
from agentctx.store.requests import Billed

STRETCH = 3  # Points. In fewer, the rounding of whole percentages would drown the rate.
PAUSE = 10 * MINUTE
ELSEWHERE = 0  # In place of a session.


class Kind(NamedTuple):
    """Work whose dollars all take the same share of a limit."""

    model: str
    tier: str = ""
    # Its session did not read the window, and so may have run on an API key.
    silent: bool = False


class Work(NamedTuple):
    at: int
    session: int
    kind: Kind
    usd: tuple[float, float, float]  # For new input, for cache reads and for output.


Mix = dict[tuple[Kind, int], float]  # Dollars, by kind and by place in `Work.usd`.


class Stretch(NamedTuple):
    """The time from one reading to a later one."""

    window: Window
    since: int
    until: int
    points: float
    mix: Mix
    requests: int  # Of the window's, those up to the stretch's end.
    paused: bool  # For some of it, this machine was idle.


def priced(requests: Iterable[Billed], prices: PriceTable) -> list[Work]:
    """Return the requests as work. Any rates will do for an unpriced model, as they are scaled."""
    found = []
    for each in requests:
        rates = prices.rates_for(each.model, each.tier, each.at, each.context) or STAND_IN
        read, output = each.cache_read * rates.cache_read, each.output * rates.output
        usd = (
            dollars(rates.cost(Totals(1, *each[5:])) - read - output),
            dollars(read),
            dollars(output),
        )
        found.append(Work(each.at, each.session, Kind(each.model, each.tier), usd))
    return found


def by_window(
    limit: Limit, windows: dict[Limit, list[Window]], work: list[Work]
) -> dict[Window, list[Work]]:
    """Return the work of each of the limit's windows. Those of two accounts can overlap."""
    found: dict[Window, list[Work]] = {window: [] for window in windows[limit]}
    starts = [window.starts_at - MINUTE for window in found]
    longest = limit.minutes * MINUTE + 2 * MINUTE
    for item in _subject_to(limit, windows, work):
        near = windows[limit][
            bisect_left(starts, item.at - longest) : bisect_right(starts, item.at)
        ]
        if near := [window for window in near if item.at < window.resets_at + MINUTE]:
            window = min(near, key=lambda each: _distance(each, item)) if near[1:] else near[0]
            if item.session not in window.readers and item.session != ELSEWHERE:
                item = item._replace(kind=item.kind._replace(silent=True))
            found[window].append(item)
    return found


def _subject_to(limit: Limit, windows: dict[Limit, list[Window]], work: list[Work]) -> list[Work]:
    """Return the work that counts against the limit. Some models have a limit of their own."""
    if limit.name and (named := [w for w in work if limit.name in w.kind.model.lower()]):
        return named
    own, others = {ELSEWHERE}, set[int]()
    for each, group in windows.items():
        # A refusal names only the limit that refused.
        readers = {
            id for w in group if each.name == limit.name or not w.refused for id in w.readers
        }
        (own if each.name == limit.name else others).update(readers)
    return [w for w in work if w.session in own or not (limit.name or w.session in others)]


def _distance(window: Window, item: Work) -> tuple[bool, bool, int]:
    first, last = window.readers.get(item.session) or (window.readings[0].at, window.read_at)
    outside = not window.starts_at <= item.at < window.resets_at
    away = max(first - item.at, item.at - last, 0)
    return outside and away > 0, item.session not in window.readers, away


def stretches(window: Window, work: list[Work], lags: bool) -> Iterator[Stretch]:
    """Yield the window in stretches of a few points. A pause or a jump is a stretch by itself.

    They end where the percentage rose, since a repeated one may be stale. With `lags`, a reading
    is taken to leave out the request that brought it.
    """
    rises, done = [Reading(window.starts_at - MINUTE - 1, 0)], [0]
    for reading in window.readings:
        if rises[-1].used < min(reading.used, FULL):
            count = bisect_right(work, reading.at, key=attrgetter("at"))
            if lags and reading.used < FULL and count and reading.at - work[count - 1].at < MINUTE:
                count -= work[count - 1].session != ELSEWHERE
            rises.append(reading)
            done.append(max(count, done[-1]))
    # The first rise after a pause may pass its mark by any amount, so the next step is unsure too.
    paused = [
        start < 2 or _has_pause(work[start - 2 : stop], new.at)
        for (start, stop), new in zip(pairwise(done), rises[1:], strict=True)
    ]
    jumps = [new.used - old.used >= STRETCH for old, new in pairwise(rises)]
    apart = list(map(max, paused, jumps))
    first = 0
    for last in range(1, len(rises)):
        points = rises[last].used - rises[first].used
        if points >= STRETCH or any(apart[last - 1 : last + 1]) or last == len(rises) - 1:
            mix = mix_of(work[done[first] : done[last]])
            span = rises[first].at, rises[last].at
            yield Stretch(window, *span, points, mix, done[last], paused[first])
            first = last


def _has_pause(work: list[Work], until: int) -> bool:
    times = [*(item.at for item in work if item.session != ELSEWHERE), until]
    return any(after - before > PAUSE for before, after in pairwise(times))


def mix_of(work: Iterable[Work]) -> Mix:
    sums: defaultdict[Kind, list[tuple[float, ...]]] = defaultdict(list)
    for item in work:
        sums[item.kind].append(item.usd)
    return {
        (kind, part): usd
        for kind, rows in sums.items()
        for part, usd in enumerate(map(sum, zip(*rows, strict=True)))
        if usd
    }
