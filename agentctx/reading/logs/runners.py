"""Learns what a task runner puts before its tasks' lines, from the records that it hides.

Runners have no common form, and much that looks like a prefix is part of a message. So a line's
start counts as one only where a known record follows it.
"""

import re
from functools import lru_cache

from agentctx.reading.logs.formats import Format
from agentctx.reading.logs.levels import WORDS, Role
from agentctx.reading.logs.matching import format_of

MOST = 300  # Prefixes of one log.
VAGUE = 2000  # Lines that are examined although they count as records already.
SHARED = 3  # Lines nearby that must begin alike, unless the record would be lost without them.
_NEARBY = 2000  # Bytes.
_LONGEST = 200

# A prefix ends in a bracket, a bar, a colon, a number or a tab.
_END = re.compile(rb"[\]|:>)\dZ](?= )|\S(?=\t)|\xe2\x94[\x82\x83](?= )")
# What belongs to a message: a level, a place in a file, a quotation, the rest of a trace.
_MESSAGE = re.compile(
    rf"(?<![\w:/.-])(?i:{WORDS})(?![\w/.-]|:\w)|\.[a-z]{{1,4}}:\d|[\"`{{]|^\s++(?!\[)".encode()
    + rb"|^(?:Caused by|E  |--- |=== |# |//)"
)
# Behind an indented prefix, as Ant's, the first record would take all later lines for its own.
_INDENTED = re.compile(rb" ++\[[a-z][\w:.-]*+\]")


class Runners:
    def __init__(self) -> None:
        self._gaps: dict[bytes, int] = {}  # A prefix's pattern, and the spaces that pad it.
        self._vague = 0

    def notice(self, line: bytes, row: Format | None, data: bytes, start: int) -> None:
        """Learn from the line at `start` in `data`, given its shape and its format, if any."""
        if row and not _INDENTED.match(line):
            self._vague += row.vague
            if not row.vague or self._vague > VAGUE:
                return
        for words, exact in _possible(line) if len(self._gaps) < MOST else ():
            if self._gaps.get(words) == 1:
                return
            near = data[max(start - _NEARBY, 0) : start + _NEARBY]
            gaps = [len(gap) for gap in re.findall(rb"\n%b([ \t] *+)(?=.)" % words, near)]
            if gaps and ((exact and not row) or len(gaps) >= SHARED):
                self._gaps[words] = min(*gaps, self._gaps.get(words, _LONGEST))
                return

    def pattern(self) -> bytes:
        """Return a pattern for the prefixes that were learned, or nothing. The longest wins."""
        longest = sorted(self._gaps.items(), key=lambda each: -len(each[0]))
        return b"|".join(rb"%b(?:[ \t] {0,%d}|(?=\n))" % (words, gap - 1) for words, gap in longest)


@lru_cache(maxsize=1024)
def _possible(line: bytes) -> list[tuple[bytes, bool]]:
    """Return a pattern for each start of the line that a record follows, the shortest first.

    Each comes with whether the record names a test or a place.
    """
    found = []
    for end in _END.finditer(line, 0, _LONGEST):
        prefix, rest = line[: end.end()], line[end.end() + 1 :]
        if _MESSAGE.search(prefix):
            break
        for known in map(format_of, dict.fromkeys([rest, rest.lstrip()])):
            if not known or known[1] is Role.QUIET:
                continue
            if not known[0].vague or _INDENTED.fullmatch(prefix):
                # Times and counters change from line to line, and with them what aligns them.
                words = re.sub(rb"(?:\\ )*\d+", _number, re.escape(prefix))
                found.append((words, known[0].exact))
                break
    return found


def _number(found: re.Match[bytes]) -> bytes:
    """Return a pattern for any number or id in place of this one. A shape has zeros for both."""
    return (rb" +" if found[0].startswith(b"\\") else b"") + rb"(?:[\da-f][\da-f-]{7,}|\d+)"
