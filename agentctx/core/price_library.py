"""Turns a model's entry in the installed genai-prices package into a plain table.

The package takes 16 MB, and longer to import than most commands to run.
"""

import re
import sys
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import msgspec
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelInfo, StartDateConstraint

from agentctx.core import clock
from agentctx.core.model_names import DECORATION, bare
from agentctx.core.rates import Listed, Schedule, in_proportion, per_token

_BEDROCK = re.compile(r"([a-z-]+\.)?(anthropic|amazon|meta|mistral|openai|qwen|deepseek)\.[a-z]")
_CLASSES = (
    *("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok"),
    "web_searches_kcount",
)


def listed(name: str) -> Listed:
    """Return the model's rates for each of its tiers, or nothing if the model is unlisted."""
    if (info := _find(name)) is None:
        return {}
    variants = info.price_variants or []
    conditions = [each.constraint for each in variants]
    if isinstance(info.prices, list):
        conditions += [each.constraint for each in info.prices]
    dated = [each for each in conditions if isinstance(each, StartDateConstraint)]
    days = sorted({date(1970, 1, 1), *(each.start_date for each in dated)}, reverse=True)
    # Any other condition is a time of day.
    step = clock.BUCKET if any(each and each not in dated for each in conditions) else clock.DAY
    times = [timedelta(milliseconds=offset) for offset in range(0, clock.DAY, step)]
    starts = [datetime.combine(day, time(), UTC) for day in days]
    tiers = {
        "",
        *(tier for each in variants for tier in each.when.values() if isinstance(tier, str)),
    }
    return {
        tier: [
            (int(start.timestamp()) * 1000, [schedule(info, tier, start + each) for each in times])
            for start in starts
        ]
        for tier in tiers
    }


def schedule(info: ModelInfo, tier: str, moment: datetime) -> Schedule:
    """Return the rates at that moment, or none if the tier is unlisted."""
    if not tier:
        return _on(info, "", moment)
    # Asked for a tier that it lacks on that day, the library answers with the standard price.
    periods = [v.constraint for v in info.price_variants or () if tier in v.when.values()]
    if any(period is None or period.active(moment) for period in periods):
        return _on(info, tier, moment)
    starts = [day for period in periods if (day := getattr(period, "start_date", None))]
    if not starts:
        return []
    # A tier is often listed only from the day on which the library learned of it.
    first = datetime.combine(min(starts), time(), UTC)
    return in_proportion(_on(info, "", moment), _on(info, tier, first), _on(info, "", first))


def _on(info: ModelInfo, tier: str, moment: datetime) -> Schedule:
    variant = dict.fromkeys(("speed", "service_tier", "processing"), tier) if tier else None
    prices = info.get_prices(moment, variant)
    classes = [getattr(prices, name, None) for name in _CLASSES]
    if classes[0] is None or classes[1] is None:
        return []
    starts = {step.start for price in classes for step in getattr(price, "tiers", ())}
    return [
        (above, per_token(*(_above(price, above) for price in classes)))
        for above in sorted({-1, *starts}, reverse=True)
    ]


def _above(price: Any, size: int) -> Any:
    """Return one class's price for a context larger than `size`."""
    if not hasattr(price, "tiers"):
        return price
    passed = [(step.start, step.price) for step in price.tiers if step.start <= size]
    return max(passed)[1] if passed else price.base


def _find(name: str) -> ModelInfo | None:
    vendor, name = name.rpartition("/")[0], bare(name)
    providers = ["aws"] if _BEDROCK.match(name) else [None, *filter(None, [vendor])]
    # Copilot writes Claude's versions with a dot, and marks the largest window with "-1m".
    is_claude = name.startswith("claude-")
    usual = name.replace(".", "-").removesuffix("-1m") if is_claude else name
    for provider in providers:
        for spelling in dict.fromkeys([name, usual.replace("-customtools", "")]):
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


if __name__ == "__main__":  # For `daemon/price_helper.py`: a name on each line, and then its table.
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(msgspec.json.encode(listed(msgspec.json.decode(line))) + b"\n")
        sys.stdout.flush()
