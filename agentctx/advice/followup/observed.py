"""Whether a fix's target metric moved. It is observational: the work may have changed too.

Sessions of one day are alike, so the sample is of days. Looking again gives chance another try, so
a verdict is drawn only at a few sample sizes, which share the error between them.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, variance

from agentctx.api.fix import Judgement, Period
from agentctx.audit.comparison import MEASURES, Measure, t_quantile
from agentctx.audit.metrics import ratio
from agentctx.audit.stats import SessionStats
from agentctx.audit.subjects import SEPARATOR

LOOKS = 5, 10, 20, 40  # Finished days with sessions since the fix.
CONFIDENCE = 0.99  # At each look.
BASELINE = 60  # Calendar days before the fix.
HELPED, HURT, EARLY = "helped", "hurt", "too early to tell"
_RESULTS = {"shell_output", "file_reads", "searches", "mcp_results"}

Sample = Iterable[tuple[int, float]]  # For each session, the number of its day and its value.


def _result_tokens(figures: SessionStats) -> float | None:
    """Return the tokens of tool results for each request.

    Of every kind, so that output which is cut and then read from a file still counts.
    """
    rows = (row for key, row in figures.ledger.items() if _RESULTS & set(key.split(SEPARATOR)[:2]))
    return ratio(sum(row[0] for row in rows), figures.totals.requests)


def _context_tokens(figures: SessionStats) -> float | None:
    return ratio(figures.totals.tokens - figures.totals.output, figures.totals.requests)


def _context_price(figures: SessionStats) -> float | None:
    """Return the price of a token of context.

    In uncached tokens, so that a change of model does not move it.
    """
    t = figures.totals
    paid = t.input + 0.1 * t.cache_read + 1.25 * t.cache_write + 0.75 * t.cache_write_1h
    return ratio(100 * paid, t.input + t.cache_read + t.cache_write)


# Lower is better in each.
METRICS: dict[str, tuple[str, Measure]] = {
    "result_tokens": ("tokens of tool results per request", _result_tokens),
    "context_tokens": ("tokens of context per request", _context_tokens),
    "context_price": ("price of context, as % of uncached", _context_price),
    "startup_context": ("tokens of startup context", MEASURES["startup_context"]),
    "failed_calls": ("failed calls per session", MEASURES["failed_calls"]),
    "reads_before_first_edit": ("reads before the first edit", MEASURES["reads_before_first_edit"]),
    "cost_usd": ("cost per session", MEASURES["cost_usd"]),
}


def judge(before: Sample, after: Sample, today: int) -> Judgement:
    old, new = _by_day(before), _by_day(after)
    finished = sum(day < today for day in new)
    look = max((size for size in LOOKS if size <= finished), default=0)
    a, b = list(old.values()), list(new.values())[: look or None]
    interval = _interval([*map(fmean, a)], [*map(fmean, b)]) if look and a[LOOKS[0] - 1 :] else None
    verdict = EARLY
    if interval:
        verdict = HELPED if interval[1] < 0 else HURT if interval[0] > 0 else EARLY
    return {
        "verdict": verdict,
        "before": _describe(a),
        "after": _describe(b),
        "interval": interval,
        "confidence": CONFIDENCE,
        "baseline_too_short": len(a) < LOOKS[0],
        "days_to_next_look": next((size - finished for size in LOOKS if size > finished), None),
    }


def _by_day(sample: Sample) -> dict[int, list[float]]:
    days = defaultdict(list)
    for day, value in sorted(sample):
        days[day].append(value)
    return days


def _describe(days: list[list[float]]) -> Period:
    mean = fmean(map(fmean, days)) if days else None
    return {"sessions": sum(map(len, days)), "days": len(days), "mean": mean}


def _interval(a: list[float], b: list[float]) -> list[float]:
    """Return a confidence interval for the difference in means.

    A few days often miss the rare expensive one, and then look both cheap and steady, so the later
    days are never taken to vary less than the earlier.
    """
    spread = variance(a) / len(a) + max(variance(a), variance(b)) / len(b)
    margin = t_quantile(min(len(a), len(b)) - 1, CONFIDENCE) * math.sqrt(spread)
    margin += 1e-9 * abs(fmean(a))  # Rounding is no change.
    difference = fmean(b) - fmean(a)
    return [difference - margin, difference + margin]
