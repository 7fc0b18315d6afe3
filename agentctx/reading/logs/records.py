"""Finds the records of a log, spending as little as it can on the lines between them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from agentctx.reading.logs.formats import REACH, Format
from agentctx.reading.logs.levels import ERRORS, ROUTINE, Role
from agentctx.reading.logs.matching import CUES, format_of
from agentctx.reading.logs.normalise import fingerprint, shape
from agentctx.reading.logs.prefixes import Prefixes
from agentctx.reading.logs.runners import Runners

_SIDE = 25_000  # Bytes kept at each end of a record: more than the longest line.
_BEHIND = 3000  # Bytes before a head in which its lead may lie.
_ROUTINE = re.compile(rf"\n(?={ROUTINE})".encode())
_UNUSUAL = re.compile(rf"\n(?!{ROUTINE})".encode())


class Record(NamedTuple):
    role: Role
    format: Format
    key: int
    first: int
    last: int
    start: bytes  # Its lines, or the first ones of a huge record.
    end: bytes  # The last lines of a huge record.


@dataclass(slots=True)
class _Open:
    format: Format
    role: Role
    first: int
    lead: bytes
    text: bytes


class Scanner:
    """Finds records. It holds each block's end back, so no pattern sees where blocks were cut."""

    def __init__(self, prefixes: bytes = b"") -> None:
        """`prefixes` is what `runners` has learned in an earlier pass over the log."""
        self.runners = Runners()
        self._data = b"\n"  # Every line has a newline before it.
        self._at = 1  # The first line not yet looked at.
        self._taken = 1  # The end of the last record.
        self._counted, self._number = 1, 1  # An offset, and the number of its line.
        self._open: _Open | None = None
        self._prefixes = Prefixes(2 * _SIDE + _BEHIND, prefixes)  # A line is at least a byte.

    @property
    def lines(self) -> int:
        return self._number_at(len(self._data)) - 1

    def records(self, blocks: Iterable[bytes]) -> Iterator[Record]:
        for block in blocks:
            self._append(block if block.endswith(b"\n") else block + b"\n")
            stop = len(self._data)
            for _ in range(REACH):
                stop = self._data.rfind(b"\n", 0, max(stop - 1, 0)) + 1
            yield from self._scan(stop)
        yield from self._scan(len(self._data) + 1)

    def _append(self, block: bytes) -> None:
        number = self._number_at(self._at)
        self._prefixes.keep_around(self._open.first if self._open else number - _BEHIND, number)
        block = self._prefixes.stripped(block, number + self._data.count(b"\n", self._at))
        done = max(self._at - _BEHIND - 1, 0)
        self._data = self._data[done:] + block
        self._at = self._counted = self._at - done
        self._taken -= done

    def _number_at(self, offset: int) -> int:
        self._number += self._data.count(b"\n", self._counted, offset)
        self._counted = offset
        return self._number

    def _scan(self, stop: int) -> Iterator[Record]:
        if self._open and (record := self._follow(self._open, stop)):
            yield record
        data = self._data
        for start, end in _candidate_lines(data, self._at, min(stop, len(data))):
            if start < self._at:
                continue
            known = format_of(line := shape(data[start:end]))
            self.runners.notice(line, known[0] if known else None, data, start)
            if known and (record := self._follow(self._begin(*known, start, end + 1), stop)):
                yield record
        self._at = max(self._at, min(stop, len(data)))

    def _begin(self, row: Format, role: Role, start: int, end: int) -> _Open:
        data, lead, first = self._data, b"", self._number_at(start)
        if row.lead and start > self._taken:
            before = data[max(self._taken - 1, start - _BEHIND) : start].split(b"\n")[1:-1]
            if before and (found := row.lead.match(b"\n".join([*before[::-1], b""]))):
                count = found[0].count(b"\n")
                lead, first = b"\n".join([*before[-count:], b""]), first - count
        # A traceback after a warning may well be a crash, so it stays a record of its own.
        if row.opening and role in ERRORS and (found := row.opening.match(data, end)):
            end = found.end()
            if row.opened:
                row = row._replace(body=row.opened)
        self._at, self._open = end, _Open(row, role, first, lead, data[start:end])
        return self._open

    def _follow(self, record: _Open, stop: int) -> Record | None:
        """Extend the record and return it, or None while it may go on in the next block."""
        row, text = record.format, record.text
        while self._at < stop and row.body and (found := row.body.match(self._data, self._at)):
            text += found[0]
            if len(text) > 3 * _SIDE:
                text = text[: _SIDE + 1] + text[-_SIDE:]
            self._at = found.end()
        if self._at >= stop:
            record.text = text
            return None
        self._open, self._taken = None, self._at
        if record.role is Role.QUIET:
            return None
        start, end = text, b""
        if len(text) > 2 * _SIDE:
            start, end = text[:_SIDE].rpartition(b"\n")[0], text[-_SIDE:].partition(b"\n")[2]
        newlines = len(end or start) - len((end or start).rstrip(b"\n"))
        last = self._number_at(self._at) - newlines
        start, end = start.rstrip(b"\n"), end.rstrip(b"\n")
        exact = row.exact or record.role is Role.SUMMARY
        key = fingerprint(start + b"\n" + end if end else start, exact)
        bare = record.lead + start
        start = self._prefixes.restored(bare, record.first)
        end = self._prefixes.restored(end, last - end.count(b"\n"))
        if len(start) > len(bare):  # The same trouble in another service is another problem.
            prefix = start.partition(b"\n")[0].removesuffix(bare.partition(b"\n")[0])
            key = hash((key, fingerprint(prefix)))
        return Record(record.role, row, key, record.first, last, start, end)


def _candidate_lines(data: bytes, at: int, stop: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each line that is not routine and has a cue in it."""
    while at < stop and (unusual := _UNUSUAL.search(data, at - 1, stop)):
        begin = unusual.start()
        routine = _ROUTINE.search(data, begin + 1, stop)
        at = routine.end() if routine else stop
        lowered = data[begin:at].lower()
        ends = set()
        for cue in CUES:
            found = cue.search(lowered)
            while found:
                ends.add(found.end())
                found = cue.search(lowered, found.end())
        for end in sorted(ends):
            yield begin + lowered.rfind(b"\n", 0, end) + 1, begin + end
