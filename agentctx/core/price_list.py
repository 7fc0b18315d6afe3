"""List prices, from the installed genai-prices package. Nothing is fetched."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime, time
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from agentctx.core import clock
from agentctx.core.rates import Schedule, at_size, per_token

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

# What may follow a known name without making it another model: dates, revisions, "latest", and
# Google's endpoint for agents that bring their own tools.
DECORATION = re.compile(
    r"([-@](\d{8}|\d{4}-\d\d-\d\d|\d\d-\d\d|\d{3}|v\d+(:\d+)?|latest|customtools))*(:\d+)?"
)
_BEDROCK = re.compile(r"([a-z-]+\.)?(anthropic|amazon|meta|mistral|openai|qwen|deepseek)\.[a-z]")
_CLASSES = (
    *("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok"),
    "web_searches_kcount",
)


class PriceList:
    """Remembers its look-ups, since the library needs half a millisecond for each."""

    def __init__(self) -> None:
        self._converted: dict[tuple[int, ...], Schedule] = {}

    def schedule(self, name: str, tier: str, at: int) -> Schedule:
        """Return the model's rates at that time, or none if the model or the tier is unlisted."""
        if (info := _find(name)) is None:
            return []
        moment = clock.local(at, UTC)
        if not tier:
            return self._on(info, "", moment)
        # Asked for a tier that it lacks on that day, the library answers with the standard price.
        periods = [v.constraint for v in info.price_variants or () if tier in v.when.values()]
        if any(period is None or period.active(moment) for period in periods):
            return self._on(info, tier, moment)
        starts = [day for period in periods if (day := getattr(period, "start_date", None))]
        if not starts:
            return []
        # A tier is often listed only from the day on which the library learned of it.
        first = datetime.combine(min(starts), time(), UTC)
        return in_proportion(
            self._on(info, "", moment), self._on(info, tier, first), self._on(info, "", first)
        )

    def _on(self, info: "ModelInfo", tier: str, moment: datetime) -> Schedule:
        variant = dict.fromkeys(("speed", "service_tier", "processing"), tier) if tier else None
        prices = info.get_prices(moment, variant)
        classes = [getattr(prices, name, None) for name in _CLASSES]
        if classes[0] is None or classes[1] is None:
            return []
        # Most days have the same prices, in the library's own long-lived objects.
        key = tuple(map(id, classes))
        if key not in self._converted:
            starts = {step.start for price in classes for step in getattr(price, "tiers", ())}
            self._converted[key] = [
                (above, per_token(*(_above(price, above) for price in classes)))
                for above in sorted({-1, *starts}, reverse=True)
            ]
        return self._converted[key]


def in_proportion(base: Schedule, tier: Schedule, standard: Schedule) -> Schedule:
    """Return `base`, changed as `tier` differs from `standard`; none if either is unknown."""
    return [
        (above, rates.scaled(new, old))
        for above, rates in base
        if (new := at_size(tier, above + 1)) and (old := at_size(standard, above + 1))
    ]


def release() -> list[str]:
    """Return the library's version, found without importing the library, which is slow."""
    spec = find_spec("genai_prices")
    packages = os.path.dirname(os.path.dirname((spec and spec.origin) or ""))
    return sorted(name for name in os.listdir(packages) if name.startswith("genai_prices-"))


def bare(name: str) -> str:
    """Return the name without a gateway's "vendor/" and Claude Code's "[1m]"."""
    return name.lower().removesuffix("[1m]").rpartition("/")[2]


def _above(price: Any, size: int) -> Any:
    """Return one class's price for a context larger than `size`."""
    if not hasattr(price, "tiers"):
        return price
    passed = [(step.start, step.price) for step in price.tiers if step.start <= size]
    return max(passed)[1] if passed else price.base


@lru_cache(1024)  # Advice asks about the same few dozen models in every query.
def _find(name: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    vendor, name = name.rpartition("/")[0], bare(name)
    providers = ["aws"] if _BEDROCK.match(name) else [None, *filter(None, [vendor])]
    for provider in providers:
        for spelling in dict.fromkeys([name, name.replace("-customtools", "")]):
            try:
                _, info = get_snapshot().find_provider_model(spelling, None, provider, None)
            except LookupError:
                continue
            # The library matches by prefix, which would price a new model as an older one.
            if any(DECORATION.fullmatch(rest) for rest in _remainders(info.match, spelling)):
                return info
    return None


def _remainders(clause: Any, name: str) -> Iterator[str]:
    """Yield what is left of the name after each way in which the library's clause matches it."""
    for field, value in vars(clause).items():
        if isinstance(value, list):
            for inner in value:
                yield from _remainders(inner, name)
        elif found := re.search(value if field == "regex" else re.escape(value.lower()), name):
            yield name[found.end() :]
