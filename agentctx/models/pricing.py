"""What a call cost, and the most that it could."""

from agentctx.core import clock
from agentctx.core.prices import PriceTable
from agentctx.core.rates import Rates
from agentctx.core.settings import Settings
from agentctx.core.totals import Totals
from agentctx.models.protocol import Prompt, Reply
from agentctx.models.table import ALIASES, BACKENDS

# What the budget is charged for a hosted model without a price: $15 in and $75 out per million.
ASSUMED = Rates(15_000_000, 1_500_000, 18_750_000, 30_000_000, 75_000_000)
FREE = Rates(0, 0, 0, 0, 0)
IMAGE, FRAMING = 6_000, 16  # Tokens for each image, and around each message.
PREAMBLE = 4_000  # Tokens that a CLI may add of its own.
UNCAPPED = 4_000  # Tokens of output allowed for where no limit can be set.


class Tariff:
    def __init__(self, backend: str, model: str, settings: Settings, prices: PriceTable) -> None:
        self._backend, self._prices, self._name = backend, prices, f"{backend}/{model}"
        self._own = self._name.lower() in map(str.lower, settings.prices)
        self._expected = ALIASES.get(model, "") if backend == "cli" else ""

    def rates(self, context: int = 0, answered: str = "") -> Rates | None:
        """Return the rates, or None. Deployments and aliases are named by their answer."""
        if BACKENDS[self._backend].free:
            return FREE
        names = [] if self._own else [answered or self._expected]
        found = (
            self._prices.rates_for(name, "", clock.now(), context)
            for name in filter(None, (*names, self._name))
        )
        return next(filter(None, found), None)

    def worst(self, prompt: Prompt) -> int:
        """Return the most that the call can cost. No tokenizer makes more tokens than bytes."""
        row = BACKENDS[self._backend]
        context = (PREAMBLE if row.program else 0) + sum(
            len(each.text.encode()) + FRAMING + IMAGE * len(each.images) for each in prompt.messages
        )
        rates = self.rates(context) or ASSUMED
        write = rates.cache_write_1h if row.program else rates.cache_write
        output = prompt.max_tokens + (UNCAPPED if row.program == "codex" else 0)
        return context * max(rates.input, write) + output * rates.output

    def priced(self, reply: Reply, usage: Totals) -> tuple[Totals, int]:
        """Return the usage with its cost, and what the budget is charged."""
        rates = self.rates(usage.tokens - usage.output, reply.model)
        if rates is None:
            return usage._replace(unpriced_requests=usage.requests), ASSUMED.cost(usage)
        return usage._replace(cost=rates.cost(usage)), rates.cost(usage)
