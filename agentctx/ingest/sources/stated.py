"""What an agent itself says that it used. Its `totals.py` has `BASIS` and `stated(source)`.

That function shares nothing with the parser, so that a change of format cannot fool both alike.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from agentctx.core.clock import FOREVER

# By class of token, as in a total: input, cache_read, cache_write and output. `tokens` is their
# sum. A class that is absent is not compared.
Figures = dict[str, int]
# Where totals may include requests that no transcript has, we must have this share of them.
LOGGED_SHARE = 0.5
UNLOGGED_OUTPUT = 1000  # Tokens that those may have written in even the shortest session.


class Stated(NamedTuple):
    """The bounds that an agent's own totals set on our count of one thread, in one period."""

    thread: str
    least: Figures
    most: Figures
    since: int = 0
    until: int = FOREVER  # Inclusive.
    has_subagents: bool = False  # The figures are of the thread's whole session.


def figures(record: object, **fields: str) -> Figures:
    """Return the counts in a record, given the field of each class. Spaces join several."""
    found = record if isinstance(record, Mapping) else {}
    counts = {kind: [found.get(name) for name in names.split()] for kind, names in fields.items()}
    return {
        kind: sum(each for each in values if type(each) is int)
        for kind, values in counts.items()
        if type(values[0]) is int
    }


def added(parts: Iterable[Figures]) -> Figures:
    total: Counter[str] = Counter()
    for each in parts:
        total.update(each)
    return dict(total)


def gained(now: Figures, before: Figures) -> Figures:
    """Return what a running total has gained. One that went down has been restarted."""
    if any(now[kind] < before.get(kind, 0) for kind in now):
        return now
    return {kind: now[kind] - before.get(kind, 0) for kind in now}


def surely_logged(counts: Figures) -> Figures:
    """Return the least that a transcript must show of totals that have unlogged requests too."""
    least = {kind: int(count * LOGGED_SHARE) for kind, count in counts.items()}
    # Nearly all of the uncached input can be theirs.
    return least | {"input": 0, "output": max(0, least.get("output", 0) - UNLOGGED_OUTPUT)}


def uncached(counts: Figures) -> Figures:
    """Return the figures with the cache's classes taken out of an input that includes them."""
    cached = counts.get("cache_read", 0) + counts.get("cache_write", 0)
    return counts | ({"input": counts["input"] - cached} if "input" in counts else {})
