"""Learns how many points of a limit a dollar of each kind of work takes.

The rate is a product of factors: for the plan, the model, the class of token and so on. Each starts
at 1 and moves as far as the readings demand. Use elsewhere only ever adds points, so a stretch
that rose by much more than its work explains is given next to no say.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from math import exp, hypot, log
from operator import mul
from statistics import median, quantiles
from typing import NamedTuple

from agentctx.audit.limits.work import STRETCH, Kind, Mix, Stretch, Work

Factor = tuple[str, str | int]

KNOWN_ELSEWHERE = Kind("(elsewhere)")  # What a shorter limit has shown. It has no weight.
FEWEST = 3  # Stretches with work.
# How far the logarithm of each sort of factor is expected to be from 0.
SPREADS = {"all": 10, "plan": 2, "change": 0.3, "model": 0.7, "tier": 0.5, "silent": 1}
SPREADS |= {"input": 0.1, "cache reads": 1, "output": 0.25}
PARTS = "input", "cache reads", "output"  # As in `Work.usd`.
INHERITED_SPREAD = 0.1  # From its value for a shorter limit, which is read more finely.
# The error that each round forgives, as a share of the points. It narrows, to find the clean fit.
ROUNDS = 0.4, 0.25, 0.15, 0.1, 0.06, 0.04, 0.02, 0.01, 0.01, 0.01
LOOSEST = 0.05  # Where the readings fit no better, it narrows only so far.
LEAST_NOISE = 0.25  # Points.


@dataclass
class Weights:
    changes: list[int]  # The times at which the allowance may have changed,
    proven: list[int] = field(default_factory=list)  # and those that this limit's readings show.
    noise: float = 1  # The usual error of any stretch, in points,
    misfit: float = 0  # and that of a long one, as a share of its points.
    logs: dict[Factor, float] = field(default_factory=dict)
    rates: dict[tuple[Kind, int], float] = field(default_factory=dict)  # Remembered products.

    def factors(self, kind: Kind, part: int) -> list[Factor]:
        if kind.model == KNOWN_ELSEWHERE.model:
            return []
        found: list[Factor] = [("model", kind.model), (PARTS[part], "")]
        if kind.tier:
            found.append(("tier", kind.tier))
        return [*found, ("silent", "")] if kind.silent else found

    def level_factors(self, plan: str, at: int) -> list[Factor]:
        passed = self.changes[: bisect_right(self.changes, at)]
        return [("all", ""), ("plan", plan), *(("change", each) for each in passed)]

    def product(self, factors: list[Factor]) -> float:
        return exp(sum(self.logs.get(each, 0) for each in factors))

    def level(self, plan: str, at: int) -> float:
        """Return the points for one unit of `effort`, on this plan and at this time."""
        return self.product(self.level_factors(plan, at))

    def rate(self, cell: tuple[Kind, int]) -> float:
        if cell not in self.rates:
            self.rates[cell] = self.product(self.factors(*cell))
        return self.rates[cell]

    def effort(self, mix: Mix) -> float:
        """Return the dollars, each weighted by what it was spent on."""
        return sum(usd * self.rate(cell) for cell, usd in mix.items())

    def expected(self, stretch: Stretch) -> float:
        return self.level(stretch.window.plan, stretch.since) * self.effort(stretch.mix)

    def points(self, work: list[Work], plan: str) -> Iterator[tuple[Work, float]]:
        """Yield each request with its points."""
        rates = {
            kind: [self.rate((kind, part)) for part in range(3)]
            for kind in {item.kind for item in work}
        }
        levels = [self.level(plan, at) for at in (0, *self.changes)]
        for item in work:
            level = levels[bisect_left(self.changes, item.at)]
            yield item, level * sum(map(mul, item.usd, rates[item.kind]))

    def error(self, points: float) -> float:
        """Return by how much an estimate of so many points is usually off."""
        return hypot(self.noise, self.misfit * points)


class _Row(NamedTuple):
    points: float
    level: tuple[Factor, ...]
    mix: Mix


def learn(stretches: list[Stretch], changes: list[int], shorter: Weights | None) -> Weights | None:
    """Return the weights that explain the stretches best, or None if there are too few."""
    inherited = {
        factor: value
        for factor, value in (shorter.logs.items() if shorter else ())
        if factor[0] not in ("all", "plan", "change")
    }
    weights = Weights(changes, logs=dict(inherited))
    # The shorter limit has shown all use elsewhere, except for that in the pauses.
    if shorter and len(busy := [each for each in stretches if not each.paused]) >= 2 * FEWEST:
        stretches = busy
    rates = [s.points / weights.effort(s.mix) for s in stretches if s.mix and s.points]
    if len(rates) < FEWEST or sum(s.points for s in stretches if s.mix) < FEWEST * STRETCH:
        return None
    weights.logs["all", ""] = log(quantiles(rates, n=5, method="inclusive")[1])
    rows = list(_rows(stretches, weights))
    for number, forgiven in enumerate(ROUNDS):
        if number % 3 == 0:
            weights.noise = _noise(stretches, weights)
        _improve(weights, rows, max(forgiven, min(weights.misfit, LOOSEST)), inherited)
    return weights


def _rows(stretches: list[Stretch], weights: Weights) -> Iterator[_Row]:
    """Yield the stretches, then their sums in twos, fours and so on.

    A long row has no more rounding error than a short one, so it tells the rate more exactly, but
    it is more likely to hold use elsewhere.
    """
    for (_, level), group in groupby(
        stretches, lambda s: (s.window, tuple(weights.level_factors(s.window.plan, s.since)))
    ):
        rows = [_Row(each.points, level, each.mix) for each in group]
        yield from (row for row in rows if row.mix)
        while len(rows) > 1:
            joined = [_joined(*pair) for pair in zip(rows[::2], rows[1::2], strict=False)]
            yield from (row for row in joined if row.mix)
            rows = joined + rows[2 * len(joined) :]


def _joined(first: _Row, second: _Row) -> _Row:
    mix = Counter(first.mix)
    mix.update(second.mix)
    return _Row(first.points + second.points, first.level, dict(mix))


def _noise(stretches: list[Stretch], weights: Weights) -> float:
    """Return a stretch's usual error, from how neighbours differ. A changed limit hardly shows."""
    pairs = [(each.points, weights.expected(each)) for each in stretches]
    rates = [points / due for points, due in pairs if due > STRETCH / 4 and points >= STRETCH]
    gaps = [abs(log(after / before)) for before, after in pairwise(rates)]
    if len(gaps) < 2 * FEWEST:
        return 2 * LEAST_NOISE
    # The larger gaps hold use elsewhere. The first quartile of a normal error's gaps is 0.45 of it.
    return max(LEAST_NOISE, min(STRETCH, STRETCH * quantiles(gaps)[0] / 0.45 * 0.8))


def _improve(
    weights: Weights, rows: list[_Row], forgiven: float, inherited: dict[Factor, float]
) -> None:
    """Take one Gauss-Newton step, in which each row counts by how well it fits already."""
    cells = {cell: weights.factors(*cell) for cell in {c for row in rows for c in row.mix}}
    rates = {cell: weights.rate(cell) for cell in cells}
    levels = {level: weights.product(list(level)) for level in {row.level for row in rows}}
    names = sorted({f for factors in (*cells.values(), *levels) for f in factors}, key=str)
    place = {name: index for index, name in enumerate(names)}
    places = {key: [place[f] for f in factors] for key, factors in cells.items()}
    system = [[0.0] * (len(names) + 1) for _ in names]
    shortfalls = []
    for row in rows:
        slopes: defaultdict[int, float] = defaultdict(float)
        due, level = 0.0, levels[row.level]
        for cell, usd in row.mix.items():
            due += (points := usd * rates[cell] * level)
            for index in places[cell]:
                slopes[index] += points
        slopes.update((place[name], due) for name in row.level)
        excess, error = row.points - due, hypot(weights.noise, forgiven * due)
        if excess < 0 and due > 3 * STRETCH:
            shortfalls.append(max(0, excess**2 - weights.noise**2) ** 0.5 / due)
        doubt = 2 * (1 + (excess / error / 2) ** 2) ** (2 if excess > 0 else 0.5)
        for index, slope in slopes.items():
            line, scaled = system[index], slope / error**2 / doubt
            for other, value in slopes.items():
                line[other] += scaled * value
            line[-1] += scaled * excess
    for index, name in enumerate(names):
        spread = INHERITED_SPREAD if name in inherited else SPREADS[name[0]]
        system[index][index] += spread**-2
        system[index][-1] += (inherited.get(name, 0) - weights.logs.get(name, 0)) * spread**-2
    steps = _solved(system)
    damping = max(1, *map(abs, steps))
    for name, step in zip(names, steps, strict=True):
        weights.logs[name] = weights.logs.get(name, 0) + step / damping
    if weights.logs.get(("silent", ""), 0) > 0:  # Such work may not count, but never counts more.
        weights.logs["silent", ""] = 0
    weights.rates.clear()
    weights.misfit = 1.5 * median(shortfalls) if shortfalls else 0


def _solved(system: list[list[float]]) -> list[float]:
    """Return the solution of positive definite equations, each with its right side last."""
    for index in range(len(system)):
        lead = [value / system[index][index] for value in system[index]]
        system = [[a - row[index] * b for a, b in zip(row, lead, strict=True)] for row in system]
        system[index] = lead
    return [row[-1] for row in system]
