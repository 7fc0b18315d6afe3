"""What a request would cost at API list prices: the user's own, else genai-prices'."""

import os
import re
from collections.abc import Iterator
from datetime import UTC
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from agentctx.core import clock
from agentctx.core.events import Request, fingerprint
from agentctx.core.settings import Overrides, Price, Settings
from agentctx.core.totals import Totals

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

NONE = Overrides()
RULES = 1  # Raise this when the code below would price a stored request differently.
# What may follow a known name without making it another model: dates, revisions, "latest".
_DECORATION = re.compile(
    r"([-@](\d{8}|\d{4}-\d\d-\d\d|\d\d-\d\d|\d{3}|v\d+(:\d+)?|latest))*(:\d+)?"
)
_BEDROCK = re.compile(r"([a-z-]+\.)?(anthropic|amazon|meta|mistral|openai|qwen|deepseek)\.[a-z]")


class Rates(NamedTuple):
    """Picodollars per token."""

    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int

    def cost(self, usage: Request | Totals) -> int:
        return (
            usage.input * self.input
            + usage.cache_read * self.cache_read
            + (usage.cache_write - usage.cache_write_1h) * self.cache_write
            + usage.cache_write_1h * self.cache_write_1h
            + usage.output * self.output
        )


# Rates with the context size above which they apply to the whole request, largest first.
Schedule = list[tuple[int, Rates]]


class PriceTable:
    """Remembers its look-ups, since the library needs half a millisecond for each."""

    def __init__(self, settings: Settings, overrides: Overrides = NONE) -> None:
        self.overrides = overrides
        self._own = {name.lower(): price for name, price in settings.prices.items()}
        self._models: dict[str, ModelInfo | None] = {}
        self._converted: dict[tuple[int, ...], Schedule] = {}
        self._schedules: dict[tuple[str, str, int], Schedule] = {}

    def stamp(self) -> int:
        """Differs whenever any price may. Found without importing the library, which is slow."""
        spec = find_spec("genai_prices")
        packages = os.path.dirname(os.path.dirname((spec and spec.origin) or ""))
        release = sorted(name for name in os.listdir(packages) if name.startswith("genai_prices-"))
        own = msgspec.json.encode([self._own, self.overrides], order="sorted").decode()
        return fingerprint(f"{RULES} {release} {own}")

    def rates(self, request: Request) -> Rates | None:
        """None means unpriced."""
        return self.rates_for(request.model, request.tier, request.at, request.context)

    def rates_for(self, model: str, tier: str, at: int, context: int) -> Rates | None:
        key = model, tier, at // clock.BUCKET
        schedule = self._schedules.get(key)
        if schedule is None:
            schedule = self._schedules[key] = _overridden(self._schedule(*key), self.overrides)
        for above, rates in schedule:
            if context > above:
                return rates
        return None

    def _users(self, name: str, tier: str) -> Price | None:
        if not self._own:
            return None
        mode = f":{tier}" if tier else ""
        bare = _bare(name)
        shorter = [bare[:n] for n in range(len(bare), 0, -1) if _DECORATION.fullmatch(bare[n:])]
        return next(filter(None, (self._own.get(each + mode) for each in (name, *shorter))), None)

    def _schedule(self, model: str, tier: str, bucket: int) -> Schedule:
        name = model.lower()
        if own := self._users(name, tier) or (None if tier == "fast" else self._users(name, "")):
            return [(-1, _rates(own))]
        if name not in self._models:
            self._models[name] = _listed(name)
        if (info := self._models[name]) is None:
            return []
        if tier == "fast" and not any(
            tier in each.when.values() for each in info.price_variants or ()
        ):
            return []  # The library would give the standard price, which is several times too low.
        variant = dict.fromkeys(("speed", "service_tier", "processing"), tier) if tier else None
        prices = info.get_prices(clock.local(bucket * clock.BUCKET, UTC), variant)
        classes = [getattr(prices, f"{field}_mtok", None) for field in Price.__struct_fields__]
        if classes[0] is None or classes[1] is None:
            return []
        # Most buckets have the same prices, in the library's own long-lived objects.
        key = tuple(map(id, classes))
        if key not in self._converted:
            starts = {step.start for price in classes for step in getattr(price, "tiers", ())}
            self._converted[key] = [
                (above, _rates(Price(*(_above(price, above) for price in classes))))
                for above in sorted({-1, *starts}, reverse=True)
            ]
        return self._converted[key]


def _overridden(schedule: Schedule, given: Overrides) -> Schedule:
    """Cache prices that are not overridden keep their proportion to the input price."""
    if given == NONE:
        return schedule
    if not schedule and given.input is not None and given.output is not None:
        schedule = [(-1, Rates(100, 10, 125, 200, 0))]  # Only the proportions count.
    changed = []
    for above, old in schedule:
        base = old.input if given.input is None else given.input * 10**6
        write = given.write_multiple
        multiples = (
            given.read_multiple,
            write,
            write and write * old.cache_write_1h / (old.cache_write or 1),
        )
        cache = [
            base * (rate / (old.input or 1) if multiple is None else multiple)
            for rate, multiple in zip(old[1:4], multiples, strict=True)
        ]
        output = old.output if given.output is None else given.output * 10**6
        changed.append((above, Rates(*map(round, (base, *cache, output)))))
    return changed


def _above(price: Any, size: int) -> Any:
    """One class's price for a context larger than `size`."""
    if not hasattr(price, "tiers"):
        return price
    passed = [(step.start, step.price) for step in price.tiers if step.start <= size]
    return max(passed)[1] if passed else price.base


def _rates(price: Price) -> Rates:
    read = price.input if price.cache_read is None else price.cache_read
    write = price.input if price.cache_write is None else price.cache_write
    hour = write if price.cache_write_1h is None else price.cache_write_1h
    return Rates(*(round(each * 10**6) for each in (price.input, read, write, hour, price.output)))


def _bare(name: str) -> str:
    """Gateways write "vendor/model", and Claude Code marks its long-context option "[1m]"."""
    return name.removesuffix("[1m]").rpartition("/")[2]


def _listed(name: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    vendor, name = name.rpartition("/")[0], _bare(name)
    providers = ["aws"] if _BEDROCK.match(name) else [None, *filter(None, [vendor])]
    for provider in providers:
        try:
            _, info = get_snapshot().find_provider_model(name, None, provider, None)
        except LookupError:
            continue
        # The library matches by prefix, which would price a new model as an older one.
        if any(_DECORATION.fullmatch(rest) for rest in _remainders(info.match, name)):
            return info
    return None


def _remainders(clause: Any, name: str) -> Iterator[str]:
    """What is left of the name after each way in which the library's clause matches it."""
    for field, value in vars(clause).items():
        if isinstance(value, list):
            for inner in value:
                yield from _remainders(inner, name)
        elif found := re.search(value if field == "regex" else re.escape(value.lower()), name):
            yield name[found.end() :]
