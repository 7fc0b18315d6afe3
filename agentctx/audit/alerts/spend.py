"""The requests of a session, and what they cost."""

from collections.abc import Iterable

from agentctx.core.events import Request
from agentctx.core.formats import count
from agentctx.core.prices import PriceTable
from agentctx.core.rates import STAND_IN
from agentctx.core.totals import dollars
from agentctx.store.timelines import Timeline


def requests_of(timelines: list[Timeline]) -> list[Request]:
    return [event for each in timelines for event in each.events if isinstance(event, Request)]


def cost_usd(requests: Iterable[Request], prices: PriceTable) -> float:
    """Return the cost, with a stand-in for missing prices, so that a new model is noticed too."""
    return dollars(sum((prices.rates(each) or STAND_IN).cost(each) for each in requests))


def assumption(requests: Iterable[Request], prices: PriceTable) -> str:
    """Return a sentence to add where `cost_usd` has used the stand-in."""
    return assumed(sum(each.tokens for each in requests if not prices.rates(each)))


def assumed(unpriced_tokens: int) -> str:
    if not unpriced_tokens:
        return ""
    return (
        f" {count(unpriced_tokens)} tokens have no price, and count here at an assumed "
        f"${STAND_IN.input // 10**6} a million for input; add theirs under [prices]."
    )
