"""Outlines of prose: a section runs from its heading to the next of the same or a higher level."""

import re
from collections.abc import Iterator

from agentctx.reading.structure import Definition

_HASHES = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_RULE = re.compile(r"""([-=~^"'#*+`])\1{2,}\s*""")

Heading = tuple[int, int, int, str]  # First line, last line, level, title.


def sections(lines: list[str], markdown: bool) -> list[Definition]:
    return nested(list(_markdown(lines) if markdown else _underlined(lines)), lines)


def nested(headings: list[Heading], lines: list[str]) -> list[Definition]:
    ends, parents = [len(lines)] * len(headings), []
    enclosing: list[int] = []
    for index, (start, _, level, _) in enumerate(headings):
        while enclosing and headings[enclosing[-1]][2] >= level:
            ends[enclosing.pop()] = start - 1
        parents.append(enclosing[-1] if enclosing else -1)
        enclosing.append(index)
    found = []
    for (start, head, _, title), end, parent in zip(headings, ends, parents, strict=True):
        while end > head and not lines[end - 1].strip():
            end -= 1
        found.append(Definition(title[:120], "section", start, start, head, end, parent))
    return found


def unfenced(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines of Markdown that are not in a block of code."""
    fence = ""
    for number, line in enumerate(lines, 1):
        found = _FENCE.match(line)
        if fence:
            fence = "" if found and found[1].startswith(fence) else fence
        elif found and "`" not in line[found.end() :]:
            fence = found[1]
        else:
            yield number, line


def _markdown(lines: list[str]) -> Iterator[Heading]:
    for number, line in unfenced(lines):
        if found := _HASHES.match(line):
            yield number, number, len(found[1]), found[2].rstrip("# \t")
        elif line[:1] in "=-" and _underlines(lines, number):
            alone = number == 2 or not lines[number - 3].strip()
            if alone and not lines[number - 2].startswith("#"):
                yield number - 1, number, 2 if line[0] == "-" else 1, lines[number - 2].strip()


def _underlined(lines: list[str]) -> Iterator[Heading]:
    """Yield reStructuredText's headings. A kind of underline gets its level by first use."""
    levels: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        if _underlines(lines, number) and len(line) >= len(title := lines[number - 2].strip()):
            above = number > 2 and lines[number - 3] == line and not _underlines(lines, number - 2)
            level = levels.setdefault(line[0] * (1 + above), len(levels))
            yield number - 1 - above, number, level, title


def _underlines(lines: list[str], number: int) -> bool:
    if number < 2 or not _RULE.fullmatch(lines[number - 1]):
        return False
    return bool(lines[number - 2].strip()) and not _RULE.fullmatch(lines[number - 2])
