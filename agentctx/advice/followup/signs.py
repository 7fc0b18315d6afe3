"""Signs that the work itself got worse, which no replay can see."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from agentctx.audit.whatif.course import Work

ENOUGH = 5  # Sessions on each side.
SURE = 2.6  # Standard errors. It is high, as three signs are looked at after every session.
# Each sign's count, and what it is counted per.
SIGNS = {
    "requests_per_prompt": attrgetter("requests", "prompts"),
    "rereads_per_request": attrgetter("rereads", "requests"),
    "failures_per_request": attrgetter("failures", "requests"),
}


class Sign(NamedTuple):
    name: str
    before: float | None
    after: float | None
    excess: float = 0  # Requests or calls beyond the earlier rate, if the rise is beyond chance,
    least_excess: float = 0  # and the fewest that chance leaves.


def signs(before: Sequence[Work], after: Sequence[Work]) -> list[Sign]:
    return [
        _compared(name, list(map(pair, before)), list(map(pair, after)))
        for name, pair in SIGNS.items()
    ]


def _compared(name: str, *sides: list[tuple[int, int]]) -> Sign:
    totals = [sum(per for _, per in side) for side in sides]
    old, new = (
        sum(count for count, _ in side) / total if total else None
        for side, total in zip(sides, totals, strict=True)
    )
    if old is None or new is None or min(map(len, sides)) < ENOUGH:
        return Sign(name, old, new)
    # Requests of one session are alike, so the error is that of a ratio over sessions. A few
    # sessions often miss the rare long one, so neither side is taken to vary less than the other.
    spreads = [
        sum((count - rate * per) ** 2 for count, per in side) / total**2 * len(side)
        for side, rate, total in zip(sides, (old, new), totals, strict=True)
    ]
    error = math.sqrt(sum(max(spreads) / (len(side) - 1) for side in sides))
    if (least := new - old - SURE * error) <= 1e-9:
        return Sign(name, old, new)
    return Sign(name, old, new, (new - old) * totals[1], least * totals[1])
