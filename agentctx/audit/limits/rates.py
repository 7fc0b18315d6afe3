"""What a point of a limit costs now, for the user's own mix of work."""

from collections import defaultdict
from typing import NamedTuple

from agentctx.audit.limits.shares import History
from agentctx.audit.limits.work import ELSEWHERE, Mix, mix_of

ALL = ""
_CACHE_READS = 1


class Rates(NamedTuple):
    """Points for a dollar at API prices."""

    by_model: dict[str, float]  # Under ALL, for all models together.
    of_savings: float


def now(history: History) -> Rates | None:
    """Return the rates on the present plan and allowance, if they are known."""
    every = (item for done in history.work.values() for item in done if item.session != ELSEWHERE)
    mix = mix_of(every)
    # A session that read no limit may not have counted against it.
    mix = {cell: usd for cell, usd in mix.items() if not cell[0].silent} or mix
    if not ((weights := history.weights) and mix):
        return None
    level = history.level_now(weights)

    def rate(part: Mix) -> float:
        return level * weights.effort(part) / sum(part.values())

    models: defaultdict[str, Mix] = defaultdict(dict)
    for cell, usd in mix.items():
        models[cell[0].model][cell] = usd
    # Most of what a fix saves is cache reads, and a limit may count those for less.
    reads = {cell: usd for cell, usd in mix.items() if cell[1] == _CACHE_READS}
    by_model = {model: rate(part) for model, part in (models | {ALL: mix}).items()}
    return Rates(by_model, min(rate(mix), rate(reads or mix)))
