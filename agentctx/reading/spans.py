"""From byte ranges to definitions: which lines each one has, and what it lies within."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple, cast

from msgspec import Struct

from agentctx.reading.structure import Definition, Kind

_MAX_NESTING = 48
_KINDS = {"variable": "constant", "prototype": "function", "namespace": "module"}
_SPACE = re.compile(rb"\s*")
_ADJACENT = re.compile(rb"[ \t]*+\n?[ \t]*+")
_KEYWORDS = b"abcdefghijklmnopqrstuvwxyz \t"


class Span(NamedTuple):
    start: int
    end: int
    at: int  # Where the name is.
    body: int  # Where the signature is over.
    name: str
    role: str  # A capture of the queries, such as "class" or "scope".


class Found(Struct):
    """What a reading of a file has found in it, by offsets."""

    spans: list[Span] = []
    imports: list[tuple[int, int]] = []
    leads: list[tuple[int, int, bool]] = []  # Comments, which have True, and decorators.
    errors: list[tuple[int, int]] = []
    runnable: bool = False
    broken: bool = False


class Source:
    """A file's bytes, and its comments and decorators as (end, start, is a comment).

    Lines are worked out from offsets, which is cheaper than asking tree-sitter for points.
    """

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.leads: list[tuple[int, int, bool]] = []
        self._starts = list(accumulate([len(line) + 1 for line in data.split(b"\n")], initial=0))

    def text(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def line(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def trimmed(self, end: int) -> int:
        while end and self.data[end - 1] in b" \t\r\n":
            end -= 1
        return end

    def add_leads(self, leads: list[tuple[int, int, bool]]) -> None:
        """Add leads that come in source order. A comment that ends a decorator is part of it."""
        for start, end, is_comment in leads:
            end = self.trimmed(end)
            is_part = bool(self.leads) and self.leads[-1][0] == end
            if start < end and not (is_part or self.data.startswith((b"#!", b"//!"), start)):
                self.leads.append((end, start, is_comment))

    def first_line(self, start: int) -> int:
        """Return a definition's first line, counting attached comments and decorators."""
        first = self.line(start)
        # A query captures `f = () => {}`, but the comment is above `export const`.
        before = self.data[max(start - 80, self._starts[first - 1]) : start]
        start -= len(before) - len(before.rstrip(_KEYWORDS))
        while index := bisect_left(self.leads, (start + 1,)):
            end, begin, comment = self.leads[index - 1]
            if not (_ADJACENT if comment else _SPACE).fullmatch(self.data, end, start):
                break
            start, line = begin, self.line(begin)
            # A comment after code is about that code.
            if not comment or _SPACE.fullmatch(self.data, self._starts[line - 1], begin):
                first = line
        return first

    def head_line(self, body: int) -> int:
        body = self.trimmed(body)
        while index := bisect_left(self.leads, (body + 1,)):
            end, begin, _ = self.leads[index - 1]
            if end != body:
                break
            body = self.trimmed(begin)
        return self.line(body - 1)


def definitions(spans: list[Span], source: Source) -> list[Definition]:
    source.leads.sort()
    found: list[Definition] = []
    # What is open here: its end, its role, its index, its members' prefix, its name's place.
    around = [(len(source.data) + 1, "module", -1, "", 0)]
    previous, first, opened = -1, 0, None
    for start, end, at, body, name, role in sorted(spans, key=lambda s: (s.start, -s.end, s.at)):
        # One statement can declare several names, and these do not enclose each other.
        if (start, end) == opened:
            around.pop()
        opened = None
        while around[-1][0] <= start:
            around.pop()
        limit, outer, parent, prefix, named_at = around[-1]
        if role == "variable" and outer not in ("module", "namespace"):
            continue
        # In a C++ function, `Lock held(mutex);` looks like a prototype.
        if role in ("constant", "prototype") and outer in ("function", "method", "scope"):
            continue
        if at >= limit or len(around) > _MAX_NESTING:
            continue
        end = min(end, limit)
        if role == "scope":
            around.append((end, role, parent, prefix, named_at))
            continue
        if role in ("function", "prototype") and outer in ("class", "type"):
            role = "method"
        if at < named_at:  # `typedef struct node { } node_t` does not define `node_t.node`.
            prefix = around[-2][3]
        if start != previous:
            previous, first = start, source.first_line(start)
        line = source.line(at)
        last = max(line, source.line(source.trimmed(end) - 1))
        head = min(max(line, source.head_line(body)), last) if body > at else line
        top = max(first, found[parent].start) if parent >= 0 else first
        kind = cast(Kind, _KINDS.get(role, role))
        opened = (start, end)
        whole = name if role == "section" else prefix + name
        found.append(Definition(whole, kind, top, line, head, last, parent))
        inner = prefix if role in ("namespace", "section") else f"{prefix}{name}."
        around.append((end, role, len(found) - 1, inner, at))
    return found
