"""Finds the times at which the same work began to take another share of a limit.

A changed limit raises every stretch in proportion to its work, and lasts. Use elsewhere comes in
lumps, or goes by the clock.
"""

from dataclasses import replace
from itertools import groupby
from math import exp, hypot, log
from operator import itemgetter
from statistics import median
from typing import NamedTuple

from agentctx.audit.limits.weights import Weights, learn
from agentctx.audit.limits.work import Stretch
from agentctx.core.clock import DAY

SMALLEST = log(1.15)  # Of a change that is believed.
LASTING = 3  # Windows that a level must last, or days of a longer window.
EVIDENCE = 8  # The log of how much likelier a change must make the readings,
WITHIN_WINDOW = 4  # and more for one amid the work, as far more time passes between windows.
STEP = 0.04  # Between the logs of the levels that are tried.
ALIKE = 2  # Steps between levels that count as one.
WIDEST = 50  # Steps to either side.
LUMP_CHANCE, LUMP_POINTS = 0.25, 6  # Of use elsewhere within a stretch.
CHOSEN_PACE = 1.5  # A pace is chosen to fit its day, so its errors count for so much more.
SUPPORT = 2  # The points of error by which steady use elsewhere must lose.
CLOSE = 2.5  # Times the usual error, within which a day must fit a new level to support it.


class _Seen(NamedTuple):
    stretch: Stretch
    due: float  # Its points at the first level.


def with_changes(weights: Weights, stretches: list[Stretch], shorter: Weights | None) -> Weights:
    """Return the weights, with the changes of the allowance. Each helps to find the other.

    A change of the shorter limit is allowed for in this one too, before its own readings prove it.
    """
    borrowed = shorter.changes if shorter else []

    def refit(own: list[int]) -> Weights:
        times = sorted({*own, *borrowed})
        return weights if times == weights.changes else learn(stretches, times, shorter) or weights

    for _ in range(2):
        found = _times(stretches, weights)
        own = [next((b for b in borrowed if abs(b - at) < LASTING * DAY), at) for at in found]
        weights, before = refit(own), weights
        if weights is before:
            break
    # Another mix of models may explain some of them.
    own = [at for at in own if abs(weights.logs.get(("change", at), 0)) > SMALLEST]
    return replace(refit(own), proven=sorted(set(own)))


def first_guess(stretches: list[Stretch]) -> list[int]:
    """Return the latest time at which a change could be told.

    A fit that allows for none would put a recent one down to the models that were used since.
    """
    starts: dict[object, int] = {}
    for each in stretches:
        if each.mix:
            starts.setdefault(_day(each), each.since)
    return [sorted(starts.values())[-LASTING]] if len(starts) >= 2 * LASTING else []


def _day(stretch: Stretch) -> object:
    return stretch.window, (stretch.until - stretch.window.starts_at) // DAY


def cuts(weights: Weights) -> list[tuple[int, float]]:
    """Return when the allowance shrank, each time with the new allowance over the old."""
    ratios = [(at, exp(-weights.logs.get(("change", at), 0))) for at in weights.proven]
    return [(at, ratio) for at, ratio in ratios if ratio < 1]


def _times(stretches: list[Stretch], weights: Weights) -> list[int]:
    seen = [
        _Seen(each, weights.level(each.window.plan, 0) * weights.effort(each.mix))
        for each in sorted(stretches, key=lambda each: each.since)
        if each.mix
    ]
    levels = _without_peaks(_levels(seen, weights), [_day(each.stretch) for each in seen])
    pairs = groupby(zip(levels, seen, strict=True), itemgetter(0))
    runs = [(level, [each for _, each in group]) for level, group in pairs]
    runs = [(level, run) for level, run in runs if _days(run) >= LASTING]
    times, before = [], None
    for index, (level, run) in enumerate(runs):
        if before is not None and abs(level - before) * STEP > SMALLEST:
            # A rise that soon ended is more likely to have been another machine's work.
            ended = any((level - later) * STEP > SMALLEST for later, _ in runs[index + 1 :][:1])
            if level > before and (
                (ended and _days(run) < 3 * LASTING)
                or not _goes_by_work(run, before, level, weights.noise)
            ):
                continue
            times.append(run[0].stretch.since)
        before = level
    return times


def _days(run: list[_Seen]) -> int:
    return len({_day(each.stretch) for each in run})


def _without_peaks(levels: list[int], days: list[object]) -> list[int]:
    """Return the levels, lowered to the highest that lasts. A brief rise is use elsewhere."""
    found = [min(levels)] * len(levels)
    for level in sorted(set(levels)):
        for is_above, group in groupby(enumerate(each >= level for each in levels), itemgetter(1)):
            span = [at for at, _ in group]
            if is_above and len({days[at] for at in span}) >= LASTING:
                for at in span if level > found[span[0]] + ALIKE else ():
                    found[at] = level
    return found


def _levels(seen: list[_Seen], weights: Weights) -> list[int]:
    """Return the likeliest level of each stretch, in steps, where every change has a price."""
    rates = sorted(log(stretch.points / due) / STEP for stretch, due in seen)
    tail = len(rates) // 100 + 1  # No level is so rare.
    steps = range(
        max(-WIDEST, min(0, int(rates[tail]))), min(WIDEST, max(0, int(rates[-tail]))) + 1
    )
    levels = [exp(step * STEP) for step in steps]
    scores, trail = [0.0] * len(levels), []
    for (stretch, due), (before, _) in zip(seen, [seen[0], *seen], strict=False):
        price = EVIDENCE + (WITHIN_WINDOW if stretch.window is before.window else 0)
        floor = (best := max(scores)) - price
        trail.append((scores.index(best), [score < floor for score in scores]))
        error = hypot(weights.noise, STEP * stretch.points)
        scores = [
            max(score, floor) + _likelihood(stretch.points - level * due, error)
            for score, level in zip(scores, levels, strict=True)
        ]
    found, index = [], scores.index(max(scores))
    for leader, changed in reversed(trail):
        found.append(steps[index])
        index = leader if changed[index] else index
    return found[::-1]


def _likelihood(excess: float, error: float) -> float:
    """Return the log of how likely a stretch is to have so many more points than are due."""
    clean = (1 - LUMP_CHANCE) * exp(-((excess / error) ** 2) / 2) / (2.5 * error)
    lump = LUMP_CHANCE * exp(-excess / LUMP_POINTS) / LUMP_POINTS if excess > 0 else 0
    return log(clean + lump + 0.002)  # Now and then a reading is plain wrong.


def _goes_by_work(run: list[_Seen], old: int, new: int, noise: float) -> bool:
    """Return whether enough of a rise fits the new level as well as steady use elsewhere.

    That would go by the clock, at a pace of its own on each day.
    """
    support, before, after = 0.0, exp(old * STEP), exp(new * STEP)
    for _, group in groupby(run, lambda each: _day(each.stretch)):
        if rows := [(s.points, due, s.until - s.since or 1) for s, due in group if not s.paused]:
            pace = median((points - before * due) / span for points, due, span in rows)
            by_clock = sum(
                min(2, abs(points - before * due - pace * span)) for points, due, span in rows
            )
            by_work = sum(min(2, abs(points - after * due)) for points, due, _ in rows)
            if rows[1:] and by_work <= CLOSE * noise * len(rows):
                support += max(0, CHOSEN_PACE * by_clock + 1 - by_work)
    return support >= SUPPORT
