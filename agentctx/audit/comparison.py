"""Two groups of sessions side by side, with their spread."""

import math
import statistics
from collections.abc import Callable
from functools import lru_cache

from agentctx.api.compare import Difference, Spread
from agentctx.audit import cache
from agentctx.audit.metrics import ENOUGH, ratio
from agentctx.audit.stats import SessionStats
from agentctx.core.totals import dollars

Measure = Callable[[SessionStats], float | None]  # None leaves a session out of the sample.


def _if_measured(measure: Measure) -> Measure:
    return lambda stats: measure(stats) if stats["measured_sessions"] else None


MEASURES: dict[str, Measure] = {
    "cost_usd": _if_measured(
        lambda f: None if f.totals.unpriced_requests else dollars(f.totals.cost)
    ),
    "requests": _if_measured(lambda f: f.totals.requests),
    "effective_tokens": _if_measured(lambda f: f["effective"]),
    "startup_context": lambda f: ratio(f["startup_context"], f["started_sessions"]),
    "pre_edit_share": lambda f: ratio(f["pre_edit_effective"], f["edit_effective"]),
    "reads_before_first_edit": lambda f: f["early_reads"],
    "edits": lambda f: f["edits"],
    "redundant_reads": lambda f: f["redundant_reads"],
    "carried_tokens": _if_measured(lambda f: f["carried_tokens"]),
    "failed_calls": lambda f: f["failed_calls"],
    "cache_breaks": _if_measured(
        lambda f: sum(each.main and each.cause != cache.COMPACTION for each in f.breaks)
    ),
}


def compare(first: list[SessionStats], second: list[SessionStats]) -> list[Difference]:
    rows: list[Difference] = []
    for name, measure in MEASURES.items():
        a, b = ([v for v in map(measure, side) if v is not None] for side in (first, second))
        interval = _interval(a, b)
        if interval is None or min(len(a), len(b)) < ENOUGH:
            verdict = "too few"
        else:
            verdict = "lower" if interval[1] < 0 else "higher" if interval[0] > 0 else "unclear"
        rows.append(
            {
                "metric": name,
                "a": _describe(a),
                "b": _describe(b),
                "difference": statistics.fmean(b) - statistics.fmean(a) if a and b else None,
                "interval_95": interval,
                "verdict": verdict,
            }
        )
    return rows


def _describe(values: list[float]) -> Spread:
    several = len(values) > 1
    return {
        "n": len(values),
        "mean": statistics.fmean(values) if values else None,
        "median": statistics.median(values) if values else None,
        "sd": statistics.stdev(values) if several else None,
        "quartiles": statistics.quantiles(values, method="inclusive")[::2] if several else None,
    }


def _interval(a: list[float], b: list[float]) -> list[float] | None:
    """Return Welch's 95% interval for the difference in means."""
    if min(len(a), len(b)) < 2:
        return None
    difference = statistics.fmean(b) - statistics.fmean(a)
    va, vb = statistics.variance(a) / len(a), statistics.variance(b) / len(b)
    if not va + vb:
        return [difference, difference]
    freedom = (va + vb) ** 2 / (va**2 / (len(a) - 1) + vb**2 / (len(b) - 1))
    margin = t_quantile(freedom, 0.95) * math.sqrt(va + vb)
    return [difference - margin, difference + margin]


@lru_cache(1000)
def t_quantile(freedom: float, confidence: float) -> float:
    """Return Student's t for an interval of this confidence, by bisection on its integral."""
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.pi**0.5
    low, high = 0.0, math.pi / 2
    for _ in range(30):
        # With t = sqrt(freedom) * tan(angle), the density is scale * cos(angle) ** (freedom - 1).
        angle = (low + high) / 2
        heights = (math.cos(angle * (n + 0.5) / 200) ** (freedom - 1) for n in range(200))
        low, high = (
            (angle, high) if scale * sum(heights) * angle / 200 < confidence / 2 else (low, angle)
        )
    return math.sqrt(freedom) * math.tan(low)
