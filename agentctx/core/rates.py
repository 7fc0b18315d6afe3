"""The price of each class of token, and the sum for one request."""

from typing import NamedTuple, Protocol

from agentctx.core.events import CostRecord
from agentctx.core.totals import Totals

US_ONLY = "us"  # A tier is a region, a speed or service tier, or both with a "+" between.
SEARCH_FEE = 10**10  # Picodollars: $10 a thousand, at Anthropic and at OpenAI.


class Billed(Protocol):
    """One request's usage."""

    model: str
    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int
    searches: int


class Rates(NamedTuple):
    """Picodollars per token, and per web search."""

    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int
    search: int = SEARCH_FEE

    def cost(self, usage: Billed | CostRecord | Totals) -> int:
        return (
            usage.input * self.input
            + usage.cache_read * self.cache_read
            + (usage.cache_write - usage.cache_write_1h) * self.cache_write
            + usage.cache_write_1h * self.cache_write_1h
            + usage.output * self.output
            + (0 if isinstance(usage, Totals) else usage.searches * self.search)
        )

    def scaled(self, new: "Rates", old: "Rates") -> "Rates":
        """Return these rates, each changed in the proportion of `new` to `old`."""
        triples = zip(self, new, old, strict=True)
        return Rates(
            *(rate * after // before if before else after for rate, after, before in triples)
        )


# For budgets and alerts, where a model has no price: $5 a million for input, and $25 for output.
STAND_IN = Rates(5_000_000, 500_000, 6_250_000, 10_000_000, 25_000_000)

# Rates with the context size above which they apply to the whole request, largest first.
Schedule = list[tuple[int, Rates]]
# A model's list prices. Each tier has periods, the latest first: when one begins, and the schedules
# for equal parts of each day in UTC. Few models have more than one part.
Listed = dict[str, list[tuple[int, list[Schedule]]]]


def per_token(
    input: float,
    output: float,
    read: float | None,
    write: float | None,
    hour: float | None,
    searches: float | None,
) -> Rates:
    """Convert dollars per million tokens, and per thousand searches.

    A cache class without a price costs the same as input.
    """
    read = input if read is None else read
    write = input if write is None else write
    hour = write if hour is None else hour
    fee = SEARCH_FEE if searches is None else round(searches * 10**9)
    return Rates._make([*(round(each * 10**6) for each in (input, read, write, hour, output)), fee])


def at_size(schedule: Schedule, context: int) -> Rates | None:
    for above, rates in schedule:
        if context > above:
            return rates
    return None


def in_proportion(base: Schedule, tier: Schedule, standard: Schedule) -> Schedule:
    """Return `base`, changed as `tier` differs from `standard`; none if either is unknown."""
    return [
        (above, rates.scaled(new, old))
        for above, rates in base
        if (new := at_size(tier, above + 1)) and (old := at_size(standard, above + 1))
    ]
