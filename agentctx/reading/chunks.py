"""Cuts a file into the pieces that are matched against a question, and shown or left out."""

from collections import Counter, defaultdict

from msgspec import Struct

from agentctx.reading import words
from agentctx.reading.structure import Definition

LONGEST_WHOLE = 80  # Lines. A longer function is taken apart into the functions within it.
WINDOW = 40  # Lines that are in no function are taken about this many at a time.


class Chunk(Struct, array_like=True, gc=False):
    start: int
    end: int
    owner: int  # The index of the innermost definition that holds it, or -1.
    size: int  # In terms.
    terms: dict[str, int]


def chunks_from_spans(
    lines: list[str], definitions: list[Definition], cut: list[tuple[int, int, int]]
) -> list[Chunk]:
    found = ((span, terms_of(lines, definitions, *span)) for span in cut)
    return [Chunk(*span, len(terms), Counter(terms)) for span, terms in found]


def terms_of(
    lines: list[str], definitions: list[Definition], start: int, end: int, owner: int
) -> list[str]:
    """Return a span's terms, which include those of its owner's full name."""
    name = definitions[owner].name if owner >= 0 else ""
    return words.terms("\n".join([name, *lines[start - 1 : end]]))


def spans(lines: list[str], definitions: list[Definition]) -> list[tuple[int, int, int]]:
    """Return each chunk's start, end and owner. Each line with text is in exactly one."""
    children = defaultdict(list)
    for index, each in enumerate(definitions):
        children[each.parent].append(index)
    found = []
    waiting = [(1, len(lines), -1)]
    while waiting:
        start, end, owner = waiting.pop()
        if owner >= 0 and _is_whole(definitions[owner], bool(children[owner])):
            found.append((start, end, owner))
            continue
        for index in children[owner]:
            child = definitions[index]
            # One-line constants belong with their neighbours; minified definitions share lines.
            if start <= child.start <= child.end <= end and not _is_short_constant(child):
                found += [(*run, owner) for run in windows(lines, start, child.start - 1)]
                waiting.append((child.start, child.end, index))
                start = child.end + 1
        found += [(*run, owner) for run in windows(lines, start, end)]
    return sorted(found)


def _is_whole(definition: Definition, has_children: bool) -> bool:
    short = definition.end - definition.start < LONGEST_WHOLE
    if definition.kind in ("function", "method"):
        return short or not has_children
    return short and not has_children


def _is_short_constant(definition: Definition) -> bool:
    return definition.kind == "constant" and definition.end - definition.line < 2


def windows(lines: list[str], start: int, end: int, size: int = WINDOW) -> list[tuple[int, int]]:
    """Return runs of lines without blank ends, broken at a blank line where there is one."""
    found = []
    while start <= end:
        if not lines[start - 1].strip():
            start += 1
            continue
        stop = min(end, start + size - 1)
        if stop < end:
            gaps = (n for n in range(stop, start + size // 3, -1) if not lines[n].strip())
            stop = next(gaps, stop)
        last = stop
        while not lines[last - 1].strip():
            last -= 1
        found.append((start, last))
        start = stop + 1
    return found
