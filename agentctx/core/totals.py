"""Billed usage, added up. Money is whole picodollars inside, so that sums are exact."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

PICO = 10**12


class Totals(NamedTuple):
    requests: int = 0
    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    output: int = 0
    cost: int = 0
    unpriced_requests: int = 0

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    def plain(self) -> dict[str, Any]:
        fields = self._asdict()
        cost, unpriced = fields.pop("cost"), fields.pop("unpriced_requests")
        return {**fields, "cost_usd": dollars(cost), "unpriced_requests": unpriced}


def add_up(rows: Iterable[Sequence[int]]) -> Totals:
    return Totals(*map(sum, zip(*rows, strict=True)))


def dollars(pico: float) -> float:
    return pico / PICO
