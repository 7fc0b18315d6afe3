"""Tells whether a record of an unknown type may hold usage. Agents add harmless types weekly."""

import re
from collections import Counter
from collections.abc import Iterator

import msgspec

from agentctx.core import skips
from agentctx.ingest import decoding

# A count above zero, in a field named like one of tokens. Within a string the quote is escaped.
_COUNT = re.compile(
    rb'(?:(?:input|output|prompt|completion|cached?|total)\w*tokens?(?:_?count)?"\s*:\s*[1-9]'
    rb'|"(?:tokens|usage)"\s*:\s*\{[^{}]{0,400}?:\s*[1-9])',
    re.I,
)


class _Typed(msgspec.Struct):
    type: str = ""


def reason(kind: str, record: bytes | None) -> str:
    """Return the reason under which the record is skipped. One that cannot be seen may count."""
    return skips.unknown(kind, harmless=record is not None and not _COUNT.search(record))


class UnknownRecords:
    """Finds records again in a run of lines, as the parsers see only the fields that they know."""

    def __init__(self, lines: bytes | memoryview) -> None:
        self._lines = lines
        self._left: dict[str, Iterator[bytes]] = {}

    def reason(self, kind: str) -> str:
        """Return the reason for the next record of this type."""
        if kind not in self._left:
            self._left[kind] = self._of_type(kind)
        return reason(kind, next(self._left[kind], None))

    def _of_type(self, kind: str) -> Iterator[bytes]:
        name = kind.encode(errors="replace")
        for line in bytes(self._lines).split(b"\n"):
            if name in line and decoding.one(line, _Typed, Counter()) == _Typed(kind):
                yield line
