"""Solves a model's rates from what an agent says that its usage cost.

Each record is one linear equation in the rates. Few records cannot determine six rates, so the
ties that Anthropic's prices have always had are tried first. A solution is accepted only if it
gives every record's cost to a millionth of a dollar.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from agentctx.core.events import CostRecord
from agentctx.core.rates import SEARCH_FEE, Rates

TOLERANCE = 10**6  # Picodollars.
# Where no record is left over to check a solution, its rates must look like a price list's: whole
# multiples of this, which is a quarter of a cent for a million tokens.
ROUND = 2500
WINDOW = 7  # Records. One more than there are rates.
_READ_SHARES = (Fraction(1, 10), Fraction(1, 20), Fraction(1, 40))

# One unknown, as its weight in each of the rates.
Unknown = tuple[Fraction | int, ...]
_FREE: list[Unknown] = [tuple(int(row == column) for column in range(6)) for row in range(6)]
_READ, _OUTPUT = _FREE[1], _FREE[4]


def solve(records: Sequence[CostRecord], needed: Sequence[bool], anthropic: bool) -> Rates | None:
    """Return the rates that explain the most records, or None if the records leave a doubt.

    `needed` says which rates the model's requests use. The records are in order of time: runs of
    them are tried where a price has changed or a surcharge hides in some.
    """
    if rates := _fit(records, needed, anthropic, spare=0):
        return rates
    runs = [records[start : start + WINDOW] for start in range(len(records) - 2)]
    found = dict.fromkeys(
        filter(None, (_fit(run, needed, anthropic, spare=1) for run in runs[::-1]))
    )
    return max(found, key=lambda rates: sum(_explains(rates, r) for r in records), default=None)


def _fit(
    records: Sequence[CostRecord], needed: Sequence[bool], anthropic: bool, spare: int
) -> Rates | None:
    rows = [_amounts(record) for record in records]
    for unknowns in _shapes(anthropic):
        used = [each for each in unknowns if any(_dot(each, row) for row in rows)]
        covered = [any(each[index] for each in used) for index in range(5)]
        if len(records) < len(used) + spare or any(map(int.__gt__, needed, covered)):
            continue
        fee = 0 if _FREE[5] in used else SEARCH_FEE
        matrix = [[_dot(each, row) for each in used] for row in rows]
        costs = [record.cost - record.searches * fee for record in records]
        if not (values := _least_squares(matrix, costs)) or min(values) < 0:
            continue
        for step in (ROUND, 1) if len(records) > len(used) else (ROUND,):
            rounded = [round(value / step) * step for value in values]
            rates = Rates._make(
                round(_dot(rounded, weights)) for weights in zip(*used, strict=True)
            )
            rates = _completed(rates._replace(search=rates.search or SEARCH_FEE), covered)
            if all(_explains(rates, record) for record in records):
                return rates
    return None


def _shapes(anthropic: bool) -> Iterator[Sequence[Unknown]]:
    """Yield ways to tie the rates together, those with the fewest unknowns first."""
    if anthropic:
        write, hour = Fraction(5, 4), 2
        yield from ([(1, share, write, hour, 5, 0)] for share in _READ_SHARES)
        yield [(1, 0, write, hour, 5, 0), _READ]
        yield [(1, 0, write, hour, 0, 0), _READ, _OUTPUT]
    yield _FREE[:5]
    yield _FREE


def _completed(rates: Rates, covered: list[bool]) -> Rates:
    """Return the rates with the input's rate for each class that no request has used."""
    return Rates._make(
        [*(r if c else rates.input for r, c in zip(rates, covered, strict=False)), rates.search]
    )


def _amounts(r: CostRecord) -> tuple[int, ...]:
    short = r.cache_write - r.cache_write_1h
    return r.input, r.cache_read, short, r.cache_write_1h, r.output, r.searches


def _explains(rates: Rates, record: CostRecord) -> bool:
    return abs(rates.cost(record) - record.cost) <= TOLERANCE


def _dot(left: Sequence[Fraction | int], right: Sequence[Fraction | int]) -> Fraction | int:
    return sum(a * b for a, b in zip(left, right, strict=True))


def _least_squares(matrix: list[list[Fraction | int]], target: list[int]) -> list[Fraction]:
    """Solve the normal equations exactly. Return nothing if they have no single solution."""
    columns = list(zip(*matrix, strict=True))
    rows = [[Fraction(_dot(one, other)) for other in (*columns, target)] for one in columns]
    for index in range(len(rows)):
        if not (pivot := rows[index][index]):
            return []
        lead = [value / pivot for value in rows[index]]
        rows = [[a - row[index] * b for a, b in zip(row, lead, strict=True)] for row in rows]
        rows[index] = lead
    return [row[-1] for row in rows]
