"""What the audit knows about some sessions. The statistics of two sets simply add up."""

from collections.abc import Iterable
from operator import add
from typing import NamedTuple

from msgspec import Struct, field

from agentctx.core.totals import Totals

Table = dict[str, list[int]]


class Incident(Struct, array_like=True, gc=False):
    """One cache break."""

    session: str
    at: int
    cause: str
    tokens: int
    extra: int
    idle: int  # Milliseconds since the request before.
    main: bool
    storm: bool = False


class Reads(NamedTuple):
    """A row of the table of files, which is stored and added up as a plain list."""

    reads: int = 0
    sessions: int = 0
    # The rest is of sessions that read the file for reference, without editing it.
    reference_sessions: int = 0
    tokens: int = 0
    cost: int = 0
    early_tokens: int = 0  # The part from before the first edit.
    early_cost: int = 0


class SessionStats(Struct, array_like=True):
    usage: list[int] = field(default_factory=lambda: list(Totals()))
    counts: dict[str, float] = {}
    ledger: Table = {}  # By cause: tokens and cost, and then the part of each that was new.
    # By "pool, subject": occurrences, sessions, tokens, cost. No token is in two pools.
    pools: Table = {}
    files: Table = {}  # By file: the fields of `Reads`.
    breaks: list[Incident] = []
    edited: list[str] = []  # Files. Kept for one session, and not carried into sums.

    @property
    def totals(self) -> Totals:
        return Totals(*self.usage)

    def reads(self) -> dict[str, Reads]:
        return {file: Reads._make(row) for file, row in self.files.items()}

    def __getitem__(self, name: str) -> float:
        return self.counts.get(name, 0)

    def count(self, name: str, amount: float = 1) -> None:
        self.counts[name] = self.counts.get(name, 0) + amount


def enter(table: Table, key: str, *values: int) -> None:
    row = table.get(key)
    table[key] = list(values) if row is None else list(map(add, row, values))


def merge(parts: Iterable[SessionStats]) -> SessionStats:
    """Return the sum of the parts. No row is changed in place, so the parts can be used again."""
    whole = SessionStats()
    for part in parts:
        whole.usage = list(map(add, whole.usage, part.usage))
        for name, amount in part.counts.items():
            whole.counts[name] = whole.counts.get(name, 0) + amount
        for mine, theirs in zip(_tables(whole), _tables(part), strict=True):
            if not mine:
                mine.update(theirs)
                continue
            for key, row in theirs.items():
                old = mine.get(key)
                mine[key] = row if old is None else list(map(add, old, row))
        whole.breaks += part.breaks
    return whole


def _tables(stats: SessionStats) -> tuple[Table, ...]:
    return stats.ledger, stats.pools, stats.files
