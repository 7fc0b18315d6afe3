"""Billed usage, added up. Money is whole picodollars inside, so that sums are exact."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict

PICO = 10**12


class PlainTotals(TypedDict):
    """Totals as results have them."""

    requests: int
    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int
    cost_usd: float
    unpriced_requests: int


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

    def plain(self) -> PlainTotals:
        return {
            "requests": self.requests,
            "input": self.input,
            "cache_read": self.cache_read,
            "cache_write": self.cache_write,
            "cache_write_1h": self.cache_write_1h,
            "output": self.output,
            "cost_usd": dollars(self.cost),
            "unpriced_requests": self.unpriced_requests,
        }


def add_up(rows: Iterable[Sequence[int]]) -> Totals:
    return Totals(*map(sum, zip(*rows, strict=True)))


def dollars(pico: float) -> float:
    return pico / PICO
