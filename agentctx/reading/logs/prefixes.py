"""What CI and task runners put before every line: hidden from patterns, shown to readers."""

import re
from functools import lru_cache

from agentctx.reading.logs.levels import WORDS

_SERVICE = rf"(?!(?:{WORDS}) )[a-z][\w.-]{{0,60}}+ {{1,40}}+\|(?: |(?=\n))"
# A routine line keeps its time: it is in no record, and a log of them needs no second look.
_TIME = (
    r"\[?\d{4}-\d\d-\d\dT[\d:.]{8,18}+(?:Z|[+-]\d\d:\d\d)\]?"
    r"(?: (?! *+\[?(?:INFO|DEBUG|TRACE)\b)|(?=\n))"
)
_PREFIX = rf"{_SERVICE}(?:{_TIME})?|{_TIME}(?:{_SERVICE})?"
_ANY = re.compile(rf"\n(?:{_PREFIX})".encode())
_TIMED = re.compile(rb"T[\d:.]{8,18}+[Z+-][\d:\]]*+(?! ++\[?(?:INFO|DEBUG|TRACE)\b)")
_EACH = re.compile(rf"\n({_PREFIX}|)".encode())


class Prefixes:
    """Remembers the prefixes of the lines that a record may yet quote."""

    def __init__(self, reach: int, learned: bytes) -> None:
        """`learned` is a pattern for this log's own prefixes, which a usual one may adjoin."""
        self._reach, self._each = reach, _EACH
        if learned:
            usual = f"(?:{_PREFIX})?".encode()
            self._each = re.compile(rb"\n(%b(?:(?:%b)%b)?)" % (usual, learned, usual))
        self._blocks: list[tuple[int, int, bytes]] = []  # First and last line, and their prefixes.

    def stripped(self, block: bytes, first: int) -> bytes:
        """Return the block, which ends in a newline and starts at line `first`, unprefixed."""
        # Trying each line is slow, and most logs lack what every prefix has.
        may_have = b"|" in block or _TIMED.search(block)
        if self._each is _EACH and not (may_have and _ANY.search(b"\n" + block)):
            return block
        parts = self._each.split(b"\n" + block)
        self._blocks.append((first, first + len(parts) // 2 - 2, b"\n".join(parts[1:-2:2])))
        return b"\n".join(parts[2::2])

    def keep_around(self, start: int, end: int) -> None:
        """Forget all prefixes but those near the two ends, as only the ends are quoted."""
        self._blocks = [
            (first, last, prefixes)
            for first, last, prefixes in self._blocks
            if last >= start and (first <= start + self._reach or last >= end - self._reach)
        ]

    def restored(self, text: bytes, number: int) -> bytes:
        """Return the text, which starts at line `number`, with its prefixes back."""
        if not text or not self._blocks:
            return text
        lines = text.split(b"\n")
        for first, last, prefixes in self._blocks:
            for at in range(max(first, number), min(last + 1, number + len(lines))):
                lines[at - number] = _split(prefixes)[at - first] + lines[at - number]
        return b"\n".join(lines)


@lru_cache(maxsize=2)
def _split(prefixes: bytes) -> list[bytes]:
    return prefixes.split(b"\n")
