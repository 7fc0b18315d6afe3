"""Sorts readings into windows, and leaves out the stale ones."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from statistics import median_low
from typing import NamedTuple

from agentctx.core.clock import MINUTE
from agentctx.store.quotas import JITTER, Stored

FIVE_HOURS, WEEK = 300, 10_080  # Minutes.
FULL = 100
# So many readings in a row, each so many points below the highest, show that the count began anew.
RESTART_READINGS, RESTART_POINTS = 3, 20


class Limit(NamedTuple):
    name: str  # Empty for the main limit.
    minutes: int


class Reading(NamedTuple):
    at: int
    used: float


@dataclass(eq=False)
class Window:
    limit: Limit
    starts_at: int
    resets_at: int
    first_reset: int  # As it was first read. Unlike `resets_at`, it never moves.
    plan: str
    refused: bool
    readings: list[Reading]  # They never fall.
    # For each session that read the window, the first and the last time that it did.
    readers: dict[int, tuple[int, int]] = field(default_factory=dict)

    @property
    def used(self) -> float:
        return self.readings[-1].used

    @property
    def read_at(self) -> int:
        return self.readings[-1].at

    @property
    def ran_out_at(self) -> int | None:
        return next((at for at, used in self.readings if used >= FULL), None)


def of_readings(stored: list[Stored]) -> dict[Limit, list[Window]]:
    """Return each limit's windows, the oldest first. The shortest main limit comes first."""
    alike: defaultdict[Limit, list[Stored]] = defaultdict(list)
    for each in stored:
        if each.first_at < each.resets_at + JITTER:
            alike[Limit(each.name, round(each.minutes / 5) * 5)].append(each)  # Some say 299.
    found: defaultdict[Limit, list[Window]] = defaultdict(list)
    for limit, readings in alike.items():
        for group in _by_reset(readings):
            for window in _windows(limit, group):
                found[window.limit].append(window)
    return {limit: _in_use(found[limit]) for limit in sorted(found)}


def present(windows: list[Window], now: int) -> Window | None:
    """Return the window that was read last, unless it has reset since."""
    latest = max(windows, key=attrgetter("read_at", "resets_at"))
    return latest if now < latest.resets_at else None


def _by_reset(readings: list[Stored]) -> Iterator[list[Stored]]:
    group: list[Stored] = []
    for each in sorted(readings, key=attrgetter("resets_at")):
        if group and each.resets_at > max(
            group[0].resets_at + JITTER, group[-1].resets_at + MINUTE
        ):
            yield group
            group = []
        group.append(each)
    yield group


def _windows(limit: Limit, group: list[Stored]) -> Iterator[Window]:
    """Yield the window of readings with one reset time: several, if the provider restarted it."""
    group.sort(key=attrgetter("first_at", "used_percent"))
    resets_at = median_low(each.resets_at for each in group)
    if not limit.minutes:
        is_short = resets_at - group[0].first_at <= FIVE_HOURS * MINUTE + JITTER
        limit = limit._replace(minutes=FIVE_HOURS if is_short else WEEK)
    starts_at, first, peak = resets_at - limit.minutes * MINUTE, 0, 0.0
    for index, each in enumerate(group):
        if each.used_percent < peak - RESTART_POINTS and _stays_low(group, index, peak):
            yield _window(limit, starts_at, each.first_at - 1, group[first:index])
            starts_at, first, peak = each.first_at - 1, index, 0
        peak = max(peak, each.used_percent)
    yield _window(limit, starts_at, resets_at, group[first:])


def _stays_low(group: list[Stored], index: int, peak: float) -> bool:
    following = [each.used_percent for each in group[index : index + 3 * RESTART_READINGS]]
    return len(set(following)) >= RESTART_READINGS and max(following) < peak - RESTART_POINTS / 2


def _window(limit: Limit, starts_at: int, resets_at: int, group: list[Stored]) -> Window:
    seen = {
        Reading(max(starts_at, min(at, resets_at)), each.used_percent)
        for each in group
        for at in (each.first_at, each.last_at)
    }
    rising: list[Reading] = []
    for reading in sorted(seen):
        if not rising or reading.used >= rising[-1].used:  # A lower one is stale.
            rising.append(reading)
    plan = next((each.plan for each in reversed(group) if each.plan), "")
    refused = any(each.refused for each in group)
    window = Window(limit, starts_at, resets_at, group[0].resets_at, plan, refused, rising)
    for each in group:
        first, last = window.readers.get(each.session, (each.first_at, each.last_at))
        window.readers[each.session] = first, max(last, each.last_at)
    return window


def _in_use(windows: list[Window]) -> list[Window]:
    """Return the windows in order, without the unused ones that a later window replaced."""
    windows.sort(key=attrgetter("starts_at", "resets_at"))
    following = [*(each.starts_at for each in windows[1:]), None]
    return [
        window
        for window, start in zip(windows, following, strict=True)
        if window.used or start is None or start >= window.resets_at - JITTER
    ]
