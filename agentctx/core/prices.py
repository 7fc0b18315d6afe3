"""What a request would cost at API prices: the user's own, else listed ones, else learned ones."""

import re

import msgspec

from agentctx.core import clock, model_names, price_list
from agentctx.core.events import Request
from agentctx.core.fingerprints import fingerprint
from agentctx.core.rates import US_ONLY, Rates, Schedule, at_size, in_proportion, per_token
from agentctx.core.settings import Overrides, Settings

NONE = Overrides()
RULES = 2  # Raise this when the code below would price a stored request differently.
_US_SURCHARGE = Rates(11, 11, 11, 11, 11, 10), Rates(10, 10, 10, 10, 10, 10)

Learned = dict[tuple[str, str], Rates]  # By the model's bare name and the tier.


class PriceTable:
    def __init__(self, settings: Settings, overrides: Overrides = NONE) -> None:
        self.overrides = overrides
        self.learned: Learned = {}
        self._own = {name.lower(): price for name, price in settings.prices.items()}
        self._schedules: dict[tuple[str, str, int], Schedule] = {}

    def learn(self, learned: Learned) -> None:
        """Use these rates wherever neither the user nor the list has a price."""
        if learned != self.learned:
            self.learned, self._schedules = learned, {}

    def stamp(self) -> int:
        """Return a number that differs whenever any price may."""
        own = msgspec.json.encode([self._own, self.overrides], order="sorted").decode()
        return fingerprint(f"{RULES} {price_list.release()} {own} {sorted(self.learned.items())}")

    def rates(self, request: Request) -> Rates | None:
        """Return the request's rates, or None if it is unpriced."""
        return self.rates_for(request.model, request.tier, request.at, request.context)

    def rates_for(self, model: str, tier: str, at: int, context: int) -> Rates | None:
        return at_size(self.schedule_for(model, tier, at), context)

    def schedule_for(self, model: str, tier: str, at: int) -> Schedule:
        key = model, tier, at // clock.BUCKET
        schedule = self._schedules.get(key)
        if schedule is None:
            schedule = self._schedule(model.lower(), tier, key[2] * clock.BUCKET, self.learned)
            schedule = self._schedules[key] = _overridden(schedule, self.overrides)
        return schedule

    def is_known(self, model: str, tier: str) -> bool:
        """Return whether the user or the list has a price, so that none need be learned."""
        return bool(self._schedule(model.lower(), tier, clock.now(), {}))

    def unmatched(self, models: list[str]) -> list[str]:
        """Return the names under [prices] that apply to none of these models."""
        names = {name for model in models if model for name in _spellings(model.lower())}
        return [own for own in self._own if not {own, own.rpartition(":")[0]} & names]

    def _schedule(self, name: str, tier: str, at: int, learned: Learned) -> Schedule:
        if own := self._users(name, tier):
            return own
        region, _, rest = tier.partition("+")
        if region == US_ONLY:
            elsewhere = self._schedule(name, rest, at, learned)
            found = [(above, rates.scaled(*_US_SURCHARGE)) for above, rates in elsewhere]
        elif standard := self._users(name, ""):
            free = not any(standard[0][1][:5])
            listed = price_list.schedule(name, tier, at), price_list.schedule(name, "", at)
            found = standard if free else in_proportion(standard, *listed)
        else:
            found = price_list.schedule(name, tier, at)
        if not found and (rates := learned.get((model_names.bare(name), tier))):
            return [(-1, rates)]
        return found

    def _users(self, name: str, tier: str) -> Schedule:
        for spelling in _spellings(name) if self._own else ():
            if price := self._own.get(f"{spelling}:{tier}" if tier else spelling):
                return [(-1, per_token(*msgspec.structs.astuple(price)))]
        return []


def _spellings(name: str) -> list[str]:
    """Return the names under which the user may have priced a model, the most exact first."""
    bare = model_names.bare(name)
    ends = [end for end in range(len(bare), 0, -1) if model_names.DECORATION.fullmatch(bare[end:])]
    # Claude's versions are spoken with a dot, and logged with a dash.
    return [name, *(bare[:end] for end in ends), *(_dotted(bare[:end]) for end in ends)]


def _dotted(name: str) -> str:
    return re.sub(r"(?<=\d)-(?=\d(?!\d))", ".", name)


def _overridden(schedule: Schedule, given: Overrides) -> Schedule:
    """Return the schedule with the given prices. Other cache prices keep their proportion."""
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
        fee = old.search if base else 0
        changed.append((above, Rates._make(map(round, (base, *cache, output, fee)))))
    return changed
