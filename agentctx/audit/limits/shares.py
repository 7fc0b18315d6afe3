"""Splits each window's points among the local sessions and use elsewhere."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter, itemgetter

from agentctx.audit.limits import changes, work
from agentctx.audit.limits.weights import KNOWN_ELSEWHERE, LOOSEST, Weights, learn
from agentctx.audit.limits.windows import FULL, Limit, Window
from agentctx.audit.limits.work import ELSEWHERE, Stretch, Work
from agentctx.core.clock import MINUTE

GRACE = 15 * MINUTE  # For a turn that is under way when a window runs out.
EVIDENT = 3  # A stretch holds use elsewhere if it rose by so many times its usual error too much.


@dataclass
class Split:
    sessions: dict[int, float]
    elsewhere: float
    until: int  # The last request that the readings hold.
    unread: float  # The points of those after it.


@dataclass
class History:
    """One limit's windows, with what they teach."""

    limit: Limit
    work: dict[Window, list[Work]]
    weights: Weights | None
    splits: dict[Window, Split] = field(default_factory=dict)  # Empty without weights.

    @property
    def windows(self) -> list[Window]:
        return list(self.work)

    def stopped_at(self, window: Window) -> int | None:
        """Return when the window ran out, unless work went on with paid credits."""
        if (at := window.ran_out_at) and not window.refused:
            return None if any(item.at > at + GRACE for item in self.work[window]) else at
        return at

    def level_now(self, weights: Weights) -> float:
        last = max(self.work, key=attrgetter("read_at"))
        return weights.level(last.plan, last.read_at)


Learned = dict[str, list[History]]  # By agent.


def histories(windows: dict[Limit, list[Window]], requests: list[Work]) -> Iterator[History]:
    """Yield each limit's history.

    A longer limit moves too slowly to show use elsewhere during local work, or how models differ.
    So it builds on what the shorter limit of the same name has shown.
    """
    shorter: dict[str, tuple[Weights, list[Work], bool]] = {}
    for limit in windows:
        known, elsewhere, lags = shorter.get(limit.name, (None, [], False))
        done = work.by_window(limit, windows, sorted(requests + elsewhere, key=attrgetter("at")))
        stretches = _stretches(done, lags)
        weights = learn(stretches, changes.first_guess(stretches), known)
        if weights and not known:
            lagging = _stretches(done, lags=True)
            # Where requests are all alike, both fit, and neither by a point better.
            if lags := _roughness(lagging, weights) < _roughness(stretches, weights) - 1:
                stretches, weights = lagging, learn(lagging, weights.changes, None) or weights
        history = History(limit, done, weights and changes.with_changes(weights, stretches, known))
        if weights := history.weights:
            parts = {window: list(group) for window, group in groupby(stretches, itemgetter(0))}
            history.splits = {w: _split(w, done[w], parts.get(w, []), weights) for w in done}
            shorter[limit.name] = weights, list(_as_work(history, parts, weights)), lags
        yield history


def _stretches(done: dict[Window, list[Work]], lags: bool) -> list[Stretch]:
    return [each for window in done for each in work.stretches(window, done[window], lags)]


def _roughness(stretches: list[Stretch], weights: Weights) -> float:
    return sum(min(abs(each.points - weights.expected(each)), work.STRETCH) for each in stretches)


def _split(window: Window, done: list[Work], stretches: list[Stretch], weights: Weights) -> Split:
    due: defaultdict[int, float] = defaultdict(float)
    unread, end, spare = 0.0, window.starts_at, 1.0
    risen = stretches[-1].requests if stretches else 0
    counted = list(weights.points(done, window.plan))
    for number, (item, points) in enumerate(counted):
        # A percentage that has not risen since can hide a point at most.
        spare -= 0 if number < risen else points
        if number < risen or (spare > 0 and item.at <= (window.ran_out_at or window.read_at)):
            due[item.session] += points
            end = item.at
        else:
            unread += points
    if window.used == FULL and risen:  # The last request may have cost more than was left.
        (last, points), final = counted[risen - 1], stretches[-1]
        due[last.session] -= min(points, max(0, weights.expected(final) - final.points))
    total = sum(due.values())
    unexplained = _unexplained(window.used, total, stretches, weights) if total else window.used
    scale = (window.used - unexplained) / total if total else 0
    elsewhere = unexplained + scale * due.pop(ELSEWHERE, 0)
    return Split({id: scale * points for id, points in due.items()}, elsewhere, end, unread)


def _unexplained(used: float, due: float, stretches: list[Stretch], weights: Weights) -> float:
    """Return the points that the work cannot account for. Within the usual error, it can."""
    lumps = idle = behind = 0.0
    for stretch in stretches:
        own = weights.expected(stretch)
        excess = stretch.points - own - behind  # A late reading makes up for the one before.
        if excess > EVIDENT * weights.error(own):
            lumps += excess
            idle += excess if own < excess / 4 else 0
        behind = max(0, own - stretch.points)
    if abs(used - due - lumps) <= 0.5 + 2 * weights.misfit * due:
        return min(used, lumps)
    return min(used, max(used - due, idle if weights.misfit > LOOSEST else 0))


def _as_work(
    history: History, stretches: dict[Window, list[Stretch]], weights: Weights
) -> Iterator[Work]:
    """Yield the use elsewhere as work, at the times when it showed."""
    for window, split in history.splits.items():
        excess = [(s, s.points - weights.expected(s)) for s in stretches.get(window, ())]
        excess = [(stretch, points) for stretch, points in excess if points > weights.noise]
        share = split.elsewhere / sum(points for _, points in excess) if excess else 0
        for stretch, points in excess if share else ():
            effort = share * points / weights.level(window.plan, stretch.since)
            yield Work(stretch.until, ELSEWHERE, KNOWN_ELSEWHERE, (effort, 0, 0))
