"""Moves sections to other files, with no line lost.

A section's heading stays, with a pointer below it. So links to the heading still work, and an agent
that loads nothing on demand is told where to look. The section's orders are in both places: they
may be needed from the start, and the moved text would have holes without them.
"""

import difflib
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from agentctx.advice.actions import Relocation
from agentctx.advice.edits import Edits
from agentctx.advice.instructions import links
from agentctx.advice.instructions.concerns import Concern
from agentctx.advice.instructions.homes import Home
from agentctx.advice.instructions.sections import Document, Section, lines_in
from agentctx.advice.records import Backup
from agentctx.connect import user_files
from agentctx.core.confinement import confined
from agentctx.core.errors import AgentctxError
from agentctx.core.formats import either, shorten
from agentctx.core.text_files import edited, lines_of, text_of

LF = "\n"
_POINTER = "Before you work on {}, read `{}`, unless it is loaded already."
_ANY_POINTER = re.compile(re.escape(_POINTER).replace(r"\{\}", ".+"))


def has_pointer(text: str) -> bool:
    return bool(_ANY_POINTER.search(text))


def relocation(
    document: Document, section: Section, source: str, concern: Concern, home: Home
) -> Relocation:
    filled = [n for n in range(section.body, section.end) if document.lines[n].strip()]
    body = document.text(filled[0], filled[-1] + 1).rstrip("\r\n")
    origin = f"from `{source}`; paths count from the repository's top"
    block = f"{'#' * section.level} {section.title} ({origin})\n\n{with_ends(body, LF)}\n"
    pointer = _POINTER.format(either(f"`{path}`" for path in concern.paths), home.file)
    return Relocation(
        source,
        len(document.text(0, filled[0])),
        document.text(section.start, filled[0]),
        body,
        LF.join([pointer, *_excerpt(document, concern.kept)]).rstrip(LF),
        home.file,
        links.relinked(block, source, home.file),
        home.front_matter,
        home.importers,
    )


def apply(edits: Edits, root: Path, moves: Sequence[Relocation]) -> list[Backup]:
    """Add the changes to `edits`. The new places come first, so that a crash loses nothing."""
    additions = list(_additions(moves))
    names = dict.fromkeys([*(name for name, _ in additions), *(move.source for move in moves)])
    before = {name: edits.read(confined(root, name)) or b"" for name in names}
    after = dict(before)
    for name, text in additions:
        after[name] = edited(name, after[name], partial(_appended, text))
    for move in sorted(moves, key=lambda each: -each.start):
        after[move.source] = edited(move.source, after[move.source], partial(_cut, move))
    check(before.values(), after.values(), moves)
    return [edits.change(confined(root, name), after[name], shared=True) for name in names]


def check(before: Iterable[bytes], after: Iterable[bytes], moves: Sequence[Relocation]) -> None:
    """Raise unless the files hold each line as often as before, and besides only our own."""

    def counted(texts: Iterable[str]) -> Counter[str]:
        lines = (line.rstrip() for text in texts for line in lines_in(text))
        return Counter(links.without_targets(line) for line in lines if line)

    blocks = {move.block for move in moves}
    ours = [lines_in(text)[0] if text in blocks else text for _, text in _additions(moves)]
    expected = counted([*map(text_of, before), *ours, *(move.pointer for move in moves)])
    if (found := counted(map(text_of, after))) != expected:
        line = shorten(next(iter((expected - found) or (found - expected))), 60)
        raise AgentctxError(
            f"The move would lose or repeat the line {line!r}, so nothing was changed. Try again, "
            "or move that section by hand."
        )


def difference(root: Path, changes: Iterable[Backup]) -> list[str]:
    """Return a unified diff of the files, without their line ends."""
    lines: list[str] = []
    for change in changes:
        name = Path(change.path).relative_to(root)
        old, new = (lines_of(text_of(data or b"")) for data in (change.before, change.after))
        labels = f"a/{name}" if old else "/dev/null", f"b/{name}" if new else "/dev/null"
        lines += difflib.unified_diff(old, new, *labels, lineterm="")
    return lines


def import_of(move: Relocation) -> str:
    return f"@./{posixpath.basename(move.target)}\n"


def with_ends(text: str, end: str) -> str:
    return re.sub(r"\r\n?|\n", end, text)


def _excerpt(document: Document, numbers: Sequence[int]) -> Iterator[str]:
    """Yield these lines without their ends, and a blank line where others are left out."""
    last, is_blank = None, False
    for number in numbers:
        line = document.lines[number].rstrip("\r\n")
        if number - 1 != last and line and not is_blank:
            yield ""
        yield line
        last, is_blank = number, not line


def _additions(moves: Sequence[Relocation]) -> Iterator[tuple[str, str]]:
    """Yield each text that goes at the end of a file, after the file's name."""
    for move in moves:
        if move.front_matter:
            yield move.target, move.front_matter
        yield move.target, move.block
    yield from dict.fromkeys((name, import_of(move)) for move in moves for name in move.importers)


def _appended(text: str, old: str, end: str) -> str:
    gap = "" if not old else end if old.endswith(end) else 2 * end
    return old + gap + with_ends(text, end)


def _cut(move: Relocation, text: str, end: str) -> str:
    if not text.startswith(move.body, move.start):
        raise user_files.refusal(Path(move.source), "has just been changed", "Try again.")
    pointer = with_ends(move.pointer, end)
    return text[: move.start] + pointer + text[move.start + len(move.body) :]
