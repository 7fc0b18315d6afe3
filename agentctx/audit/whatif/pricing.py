"""What each turn costs under a scenario's models and cache lifetimes, at its real size."""

from functools import cached_property
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from agentctx.audit import cache
from agentctx.audit.selection import Selection
from agentctx.audit.whatif.course import Thread, Turn, Usage
from agentctx.audit.whatif.scenario import Lifetime, Scenario
from agentctx.core.agent_traits import UNLIMITED
from agentctx.core.prices import PriceTable
from agentctx.core.rates import Rates

FAST_TIERS = "fast", "priority"  # Anthropic's name, and OpenAI's.


class Terms(NamedTuple):
    """The part of a scenario that sets one thread's prices."""

    lifetime: Lifetime | None = None
    model: str | None = None
    successors: tuple[tuple[str, str], ...] = ()
    fast: bool | None = None


class Price(Struct, frozen=True, gc=False):
    """One turn's, in picodollars. The rates hold for a context above `floor`, up to `ceiling`."""

    floor: int
    ceiling: int
    cost: int
    history: float  # For each token of history that is carried into the turn,
    startup: float  # of the startup context,
    fresh: float  # of what is new,
    cached: int  # and of what a warm cache would hold.
    output: int


FREE = Price(-UNLIMITED, UNLIMITED, 0, 0, 0, 0, 0, 0)


def terms_of(scenario: Scenario, thread: Thread) -> Terms:
    if thread.main:
        return Terms(scenario.cache_ttl, scenario.model, scenario.successors, scenario.fast)
    model = scenario.subagent_model or scenario.model
    return Terms(scenario.subagent_cache_ttl, model, scenario.successors, scenario.fast)


class PricedThread:
    """A request that is outside the selection, or unpriced on either side, is free on both."""

    def __init__(
        self, thread: Thread, terms: Terms, prices: PriceTable, selection: Selection
    ) -> None:
        self._terms, self._prices, self._selection = terms, prices, selection
        self._successors = dict(terms.successors)
        self.actual = self.repriced = self.requests = self.unpriced = 0
        self.breaks_avoided = self.breaks_added = 0
        # Only Anthropic's cache has a choice of lifetimes, and only it reports one-hour writes.
        has_choice = terms.lifetime and any(
            turn.cache_write_1h or "claude" in turn.model for turn in thread.turns
        )
        self._caches = any(turn.cache_read for turn in thread.turns)
        self._latest: dict[int, Price] = {}  # By turn, at another size than its own.
        self._swaps = bool(terms.model or terms.successors or terms.fast is not None)
        self._turns = self._with_lifetime(thread.turns) if has_choice else thread.turns
        self._counts = list(map(self._book, thread.turns, self._turns))
        for usage in (*thread.asides, *(u for each in thread.compactions for u in each.logged)):
            self._book(usage, usage)

    @cached_property
    def turns(self) -> list[Price]:
        """Each turn's price. A scenario that leaves the context as it was needs only the sums."""
        return [
            self._price(turn, turn.context) if counts else FREE
            for turn, counts in zip(self._turns, self._counts, strict=True)
        ]

    def cost_of(self, usage: Usage) -> int:
        rates = self._rates(usage, usage.context)
        return rates.cost(usage) if rates and self._is_selected(usage) else 0

    def at_size(self, index: int, context: int) -> Price:
        """Return the turn's price at the rates for a context of this size."""
        price = self._latest.get(index)
        if price is None or not price.floor < context <= price.ceiling:
            price = self._latest[index] = self._price(self._turns[index], context)
        return price

    def _price(self, turn: Turn, context: int) -> Price:
        ceiling = UNLIMITED
        for above, rates in self._prices.schedule_for(*self._model(turn), turn.at):
            if context > above or above < 0:
                floor = above if above > 0 else -UNLIMITED
                return _price(turn, rates, floor, ceiling, self._caches)
            ceiling = above
        return FREE

    def _is_selected(self, usage: Usage) -> bool:
        return self._selection.since <= usage.at < self._selection.until

    def _book(self, real: Usage, changed: Usage) -> bool:
        """Add a request to the sums, and return whether it counts."""
        if not self._is_selected(real):
            return False
        old = new = self._prices.rates_for(real.model, real.tier, real.at, real.context)
        if self._swaps:
            new = self._rates(changed, changed.context)
        if not (old and new):
            self.unpriced += 1
            return False
        self.actual += (cost := old.cost(real))
        self.repriced += cost if new is old and changed is real else new.cost(changed)
        self.requests += bool(real.output or isinstance(real, Turn))
        return True

    def _rates(self, usage: Usage, context: int) -> Rates | None:
        return self._prices.rates_for(*self._model(usage), usage.at, context)

    def _model(self, usage: Usage) -> tuple[str, str]:
        """Return the model and the tier that the request would have had."""
        if not self._swaps:
            return usage.model, usage.tier
        terms, tier = self._terms, usage.tier
        model = terms.model or self._successors.get(usage.model, usage.model)
        if terms.model:
            tier = ""
        if terms.fast is not None:
            kept = [part for part in tier.split("+") if part and part not in FAST_TIERS]
            fast = FAST_TIERS[0] if "claude" in model else FAST_TIERS[1]
            tier = "+".join([*kept, fast] if terms.fast else kept)
        return model, tier

    def _with_lifetime(self, turns: list[Turn]) -> list[Turn]:
        changed, lifetime, hourly = [], cache.SHORT_TTL, self._terms.lifetime == "1h"
        for previous, turn in zip([*turns[:1], *turns], turns, strict=False):
            read, write = turn.cache_read, turn.cache_write
            if cache.SHORT_TTL < turn.at - previous.at <= cache.LONG_TTL:
                if hourly and turn.expired:
                    read, write = read + min(turn.expired, write), max(0, write - turn.expired)
                    self.breaks_avoided += self._is_selected(turn)
                elif not hourly and lifetime == cache.LONG_TTL and read:
                    read, write = 0, write + read
                    self.breaks_added += self._is_selected(turn)
            lifetime = cache.ttl_after(turn, lifetime)
            hour = write if hourly else 0
            changed.append(replace(turn, cache_read=read, cache_write=write, cache_write_1h=hour))
        return changed


def _price(turn: Turn, rates: Rates, floor: int, ceiling: int, caches: bool) -> Price:
    cost, read = rates.cost(turn), turn.cache_read
    fresh: float = rates.input
    if write := turn.cache_write:
        hour = turn.cache_write_1h
        fresh = (hour * rates.cache_write_1h + (write - hour) * rates.cache_write) / write
        if turn.input > write:  # The agent caches only the start of its prompt.
            fresh = (fresh * write + rates.input * turn.input) / (write + turn.input)
    cached = rates.cache_read if caches else rates.input
    history = startup = float(cached)
    # A small miss is at the end of the prompt, and would be there in a shorter one too.
    if not read or turn.carried - read >= max(cache.LEAST_TOKENS, cache.LEAST_SHARE * turn.carried):
        share = min(1, max(0, read - turn.startup) / max(1, turn.carried - turn.startup))
        history = share * cached + (1 - share) * fresh
    if read < turn.startup:
        startup = fresh + (cached - fresh) * read / turn.startup
    return Price(floor, ceiling, cost, history, startup, fresh, cached, rates.output)
