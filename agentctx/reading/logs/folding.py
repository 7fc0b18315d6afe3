"""Counts the repeats of each record, in a bounded amount of memory."""

from collections import Counter, OrderedDict, deque
from dataclasses import dataclass

from agentctx.reading.logs.levels import ERRORS, Role
from agentctx.reading.logs.records import Record

_EARLY, _LATE = 600_000, 300_000  # Bytes for the first and for the latest records of a role.
_OVERHEAD = 400


@dataclass(slots=True, eq=False)
class Group:
    record: Record  # The first occurrence.
    latest: int  # The line at which the last one starts.
    exact: bool  # False if earlier occurrences may have been forgotten.
    count: int = 0


class _Pool:
    """One role's groups. The first stay for good; later ones stay while they keep occurring."""

    def __init__(self) -> None:
        self.early: dict[int, Group] = {}
        self.late: OrderedDict[int, Group] = OrderedDict()
        self.total = self._early_size = self._late_size = 0
        self.forgotten: tuple[int, int] | None = None  # The lines between which they lay.

    def add(self, record: Record) -> Group:
        group = self.early.get(record.key) or self._later(record)
        group.count += 1
        group.latest = record.first
        self.total += 1
        return group

    def _later(self, record: Record) -> Group:
        if group := self.late.get(record.key):
            self.late.move_to_end(record.key)
            return group
        group = Group(record, record.first, exact=not self.forgotten)
        if self._early_size < _EARLY:
            self.early[record.key] = group
            self._early_size += _size(record)
            return group
        self.late[record.key] = group
        self._late_size += _size(record)
        while self._late_size > _LATE:
            old = self.late.popitem(last=False)[1]
            self._late_size -= _size(old.record)
            first = self.forgotten[0] if self.forgotten else old.record.first
            self.forgotten = min(first, old.record.first), old.latest
        return group


def _size(record: Record) -> int:
    return len(record.start) + len(record.end) + _OVERHEAD


class Tally:
    """A log's groups, in a pool for each role, so that no flood of warnings evicts an error."""

    def __init__(self, tail: int) -> None:
        self._pools = {role: _Pool() for role in Role}
        self._recaps: Counter[bytes] = Counter()
        self.recent: deque[tuple[Record, Group]] = deque(maxlen=tail)

    def add(self, record: Record) -> None:
        self.recent.append((record, self._pools[record.role].add(record)))
        if record.role is Role.RECAP:
            self._recaps[record.format.head.pattern] += 1

    @property
    def error_roles(self) -> tuple[Role, ...]:
        return ERRORS if self._pools[Role.FAILURE].total else (*ERRORS, Role.RECAP)

    @property
    def errors(self) -> int:
        # A runner names a failing test as it runs and again at the end, in another form.
        named = max(self._recaps.values(), default=0) if Role.RECAP in self.error_roles else 0
        return named + self.total(*ERRORS)

    def total(self, *roles: Role) -> int:
        return sum(self._pools[role].total for role in roles)

    def forgotten(self, *roles: Role) -> list[int]:
        return [line for role in roles for line in self._pools[role].forgotten or ()]

    def groups(self, *roles: Role) -> list[Group]:
        pools = [self._pools[role] for role in roles]
        return [group for pool in pools for group in (*pool.early.values(), *pool.late.values())]
