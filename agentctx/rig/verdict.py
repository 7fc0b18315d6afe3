"""Judges whether an arm beats the baseline: by success first, then by cost, task by task.

Two arms that are the same may be called different 5% of the time: 1% on each side for success,
and 3% for cost.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, variance
from typing import Literal, NamedTuple

from agentctx.api.rig import Verdict
from agentctx.audit.comparison import t_quantile
from agentctx.core.formats import percent, plural

SUCCESS_LEVEL, CONSISTENT_LEVEL = 0.01, 0.05
CONFIDENCE = 0.97
TOLERANCE = 0.02  # Of the success rate, that a cheaper arm may lose.
FEWEST_PAIRS = 5
MANY_TASKS = 6  # With fewer, the interval can speak only of these tasks.
TRIVIAL = 0.01  # A difference in cost that is not worth a verdict.
SLIGHT = 0.05  # A difference in cost that is not worth more runs.
SOUGHT_SAVING = 0.2  # The saving that runs are counted for, where none shows yet.
USUAL_SPREAD = 0.35  # Of the log of a pair's cost ratio, where there is too little to tell.
_POWER = 2.17 + 0.84  # Normal quantiles: for CONFIDENCE, and for a power of 80%.
_UNKNOWN = "is unknown, and could be anything"


class Result(NamedTuple):
    task: str
    passed: bool
    cost: float | None


Cell = list[Result]  # One task's runs under one arm.


class _Finding(NamedTuple):
    verdict: Literal["better", "worse", "inconclusive"]
    reason: str
    wants_runs: bool = False  # Whether more of them could settle it.


class _Costs(NamedTuple):
    change: float  # The log of the ratio.
    error: float | None
    freedom: float
    total_ratio: float
    generalises: bool


def judge(baseline: Iterable[Result], arm: Iterable[Result]) -> Verdict:
    theirs, ours = _by_task(baseline), _by_task(arm)
    pairs = [(theirs[task], ours[task]) for task in theirs if task in ours]
    runs, costs = sum(min(map(len, pair)) for pair in pairs), _costs(_with_least_costs(pairs))
    change = fmean(_rate(b) - _rate(a) for a, b in pairs) if pairs else None
    interval = None
    if costs and costs.error is not None and runs >= FEWEST_PAIRS:
        margin = t_quantile(round(costs.freedom, 1), CONFIDENCE) * costs.error
        interval = math.exp(costs.change - margin), math.exp(min(50, costs.change + margin))
    if change is None:
        finding = _Finding("inconclusive", "No task was run under both arms.", wants_runs=True)
    else:
        finding = _by_success(pairs) or _by_cost(pairs, change, costs, interval)
    return {
        "verdict": finding.verdict,
        "reason": finding.reason,
        "success_change": change,
        "cost_ratio": math.exp(costs.change) if costs else None,
        "interval": interval,
        "total_ratio": costs.total_ratio if costs else None,
        "generalises": bool(costs and costs.generalises),
        "runs_needed": _runs_needed(costs, runs) if finding.wants_runs else None,
    }


def _by_success(pairs: list[tuple[Cell, Cell]]) -> _Finding | None:
    fewer, more = _p_values(pairs)
    # Where no task ever varies within an arm, one that is lost every time is no accident.
    consistent = all(_rate(cell) in (0, 1) for pair in pairs for cell in pair)
    if fewer <= SUCCESS_LEVEL or (consistent and fewer <= CONSISTENT_LEVEL + 1e-9):
        return _Finding("worse", f"It passed fewer: {_counts(pairs)}.")
    if more <= SUCCESS_LEVEL and not _lost_a_task(pairs):
        return _Finding("better", f"It passed more: {_counts(pairs)}.")
    return None


def _by_cost(
    pairs: list[tuple[Cell, Cell]],
    change: float,
    costs: _Costs | None,
    interval: tuple[float, float] | None,
) -> _Finding:
    if unknown := sum(result.cost is None for _, cell in pairs for result in cell):
        return _Finding("inconclusive", f"The cost of {plural(unknown, 'run')} {_UNKNOWN}.")
    guessed = sum(result.cost is None for cell, _ in pairs for result in cell)
    unsure = f"The cost of {plural(guessed, 'baseline run')} {_UNKNOWN}."
    if guessed and all(result.cost is None for cell, _ in pairs for result in cell):
        return _Finding("inconclusive", unsure)
    if costs is None or interval is None:
        return _Finding("inconclusive", "There are too few runs.", wants_runs=True)
    ratio, counts = math.exp(costs.change), _counts(pairs)
    size = percent(abs(ratio - 1))
    if interval[0] > 1 and min(ratio, costs.total_ratio) > 1 + TRIVIAL:
        if guessed:
            return _Finding("inconclusive", f"It may cost {size} more. {unsure}")
        if change > TOLERANCE:
            reason = f"It costs {size} more, but may also pass more: {counts}."
            return _Finding("inconclusive", reason, wants_runs=True)
        return _Finding("worse", f"It costs {size} more, and passed {counts}.")
    if interval[1] >= 1 or max(ratio, costs.total_ratio) > 1 - TRIVIAL:
        return _undecided(costs, interval, change, counts)
    if change < -TOLERANCE - 1e-9 or _lost_a_task(pairs):
        reason = f"It costs {size} less, but failed where the baseline passed: {counts}."
        return _Finding("inconclusive", reason, wants_runs=True)
    passes = [result.passed for _, cell in pairs for result in cell]
    if sum(passes) < min(FEWEST_PAIRS, len(passes) / 2):
        return _Finding("inconclusive", f"It passed {counts}, and failing cheaply is no saving.")
    least = "at least " if guessed else ""
    return _Finding("better", f"It costs {least}{size} less, and passed {counts}.")


def _undecided(
    costs: _Costs, interval: tuple[float, float], change: float, counts: str
) -> _Finding:
    if not 1 - SOUGHT_SAVING < (total := costs.total_ratio) < 1 + SOUGHT_SAVING:
        bill = f"{total:,.0f} times" if total >= 10 else f"{total:.2g} times"
        reason = f"Its bill is {bill} the baseline's, but task by task that is not certain."
        return _Finding("inconclusive", f"{reason} It passed {counts}.", wants_runs=True)
    is_settled = 1 - SLIGHT < interval[0] <= interval[1] < 1 + SLIGHT and abs(change) <= TOLERANCE
    return _Finding("inconclusive", "No difference in cost shows.", wants_runs=not is_settled)


def _counts(pairs: list[tuple[Cell, Cell]]) -> str:
    theirs, ours = ([r.passed for pair in pairs for r in pair[side]] for side in (0, 1))
    return f"{sum(ours)} of {plural(len(ours), 'run')} against {sum(theirs)} of {len(theirs)}"


def _lost_a_task(pairs: list[tuple[Cell, Cell]]) -> bool:
    """Return whether a task now always fails, or success fell when weighted by cost.

    Gains on cheap tasks do not make up for losses on an expensive one.
    """
    if any(_rate(a) == 1 and _rate(b) == 0 and len(b) > 1 for a, b in pairs):
        return True
    known = [[result.cost for result in a if result.cost] for a, _ in pairs]
    highest = max((fmean(costs) for costs in known if costs), default=1)
    weights = [fmean(costs) if costs else highest for costs in known]
    return fmean([_rate(b) - _rate(a) for a, b in pairs], weights) < -TOLERANCE - 1e-9


def _with_least_costs(pairs: list[tuple[Cell, Cell]]) -> list[tuple[Cell, Cell]]:
    """Return the pairs, with each unknown baseline cost set to the task's cheapest run."""
    bounded = []
    for a, b in pairs:
        least = min((result.cost for result in a + b if result.cost), default=None)
        bounded.append(([r._replace(cost=least) if r.cost is None else r for r in a], b))
    return bounded


def _p_values(pairs: list[tuple[Cell, Cell]]) -> tuple[float, float]:
    """Return the chance of so few passes, and of so many, if the arm made no difference."""
    chances = [1.0]
    for a, b in pairs:
        total, passed = len(a) + len(b), sum(result.passed for result in a + b)
        ways = [
            math.comb(passed, k) * math.comb(total - passed, len(b) - k) for k in range(len(b) + 1)
        ]
        summed, all_ways = [0.0] * (len(chances) + len(b)), sum(ways)
        for k, count in enumerate(ways):
            for before, chance in enumerate(chances) if count else ():
                summed[before + k] += chance * count / all_ways
        chances = summed
    seen = sum(result.passed for _, b in pairs for result in b)
    return sum(chances[: seen + 1]), sum(chances[seen:])


def _costs(pairs: list[tuple[Cell, Cell]]) -> _Costs | None:
    """Return the change in cost, in logs so that an expensive task does not drown the rest.

    Failed runs count too: they are paid for.
    """
    known = [[[r.cost for r in cell if r.cost] for cell in pair] for pair in pairs]
    if not (known := [pair for pair in known if all(pair)]):
        return None
    logs = [[[math.log(cost) for cost in cell] for cell in pair] for pair in known]
    changes = [fmean(b) - fmean(a) for a, b in logs]
    total_ratio = sum(fmean(b) for _, b in known) / sum(fmean(a) for a, _ in known)
    cells = [cell for pair in logs for cell in pair]
    if len(logs) >= MANY_TASKS or min(map(len, cells)) < 2:
        error = math.sqrt(variance(changes) / len(changes)) if len(changes) > 1 else None
        return _Costs(fmean(changes), error, len(changes) - 1, total_ratio, True)
    parts = [variance(cell) / len(cell) for cell in cells]
    scatter = sum(part**2 / (len(cell) - 1) for part, cell in zip(parts, cells, strict=True))
    freedom = sum(parts) ** 2 / scatter if scatter else len(cells)  # Welch and Satterthwaite's.
    return _Costs(fmean(changes), math.sqrt(sum(parts)) / len(logs), freedom, total_ratio, False)


def _runs_needed(costs: _Costs | None, runs: int) -> int:
    """Return the runs that would confirm the difference seen, or else a saving of a fifth."""
    spread, effect = USUAL_SPREAD, -math.log(1 - SOUGHT_SAVING)
    if costs and costs.error is not None and runs >= FEWEST_PAIRS:
        spread = costs.error * math.sqrt(runs)
        effect = abs(costs.change) if abs(costs.change) >= SLIGHT else effect
    enough = math.ceil((_POWER * spread / effect) ** 2) + 2
    return max(enough, FEWEST_PAIRS + 1, 2 * runs if enough <= runs else 0)


def _by_task(results: Iterable[Result]) -> dict[str, Cell]:
    cells = defaultdict(list)
    for result in results:
        cells[result.task].append(result)
    return cells


def _rate(cell: Cell) -> float:
    return sum(result.passed for result in cell) / len(cell)
