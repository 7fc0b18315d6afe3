"""From a log's bytes to its digest, in one pass, or two if a task runner's prefixes turn up."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

from agentctx.core.errors import UsageError
from agentctx.reading.logs.blocks import blocks
from agentctx.reading.logs.folding import Tally
from agentctx.reading.logs.layout import laid_out
from agentctx.reading.logs.levels import Role
from agentctx.reading.logs.records import Scanner

_LONGEST_TAIL = 2000  # Lines, each of which may take some kilobytes.
_WORTHWHILE = 200  # Characters that a digest must save to be better than the log itself.


class Digest(NamedTuple):
    text: str
    lines: int  # In the file.
    errors: int  # Occurrences, whether shown or not.
    warnings: int


class _Ends:
    """Watches the blocks go by, and keeps the last lines and as much of the start as could fit."""

    def __init__(self, tail: int, limit: int) -> None:
        self.start = ""
        self.tail: deque[bytes] = deque(maxlen=tail)
        self._count, self._limit = tail, limit

    def watch(self, source: Iterable[bytes]) -> Iterator[bytes]:
        for block in source:
            if len(self.start) <= self._limit:
                self.start += block.decode()
            self.tail.extend(block.removesuffix(b"\n").rsplit(b"\n", self._count))
            yield block


def digest(file: BinaryIO, tail: int = 30, limit: int = 12_000) -> Digest:
    """Return the digest of a seekable file, up to its size when the call began."""
    if tail < 0 or limit < 0:
        raise UsageError("The tail and the limit cannot be negative. Give 0 or more.")
    tail = min(tail, _LONGEST_TAIL)
    ends, tally = _scanned(file, scanner := Scanner(), tail, limit)
    if prefixes := scanner.runners.pattern():
        ends, tally = _scanned(file, scanner := Scanner(prefixes), tail, limit)
    text = laid_out(tally, ends.tail, scanner.lines, limit)
    if len(ends.start) <= min(limit, len(text) + _WORTHWHILE):
        text = ends.start
    return Digest(text, scanner.lines, tally.errors, tally.total(Role.WARNING))


def _scanned(file: BinaryIO, scanner: Scanner, tail: int, limit: int) -> tuple[_Ends, Tally]:
    ends, tally = _Ends(tail, limit), Tally(tail)
    for record in scanner.records(ends.watch(blocks(file))):
        tally.add(record)
    return ends, tally
