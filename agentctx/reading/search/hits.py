"""Finds the lines that match, and which of them are definitions."""

import os
import re
import stat
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from agentctx.core.confinement import Refused, confined, holds_key, open_regular
from agentctx.core.text_files import lines_of, text_of
from agentctx.reading import kinds, pages, streams
from agentctx.reading.binary import is_binary
from agentctx.reading.kinds import LARGEST
from agentctx.reading.search import patterns, ripgrep
from agentctx.reading.structure import symbols

BLOCK = 5000  # Lines.
KEPT = 2000  # Hits of one file, among which its definitions are looked for.
WIDEST = 200

_ROLES = ["source", "stub", "config", "test", "example", "docs", "foreign"]
_INTRODUCED = re.compile(
    r"\b(?:def|class|function|func|fn|fun|struct|enum|trait|interface|type|module|const|let|var)"
    r"[ *]+(?:\([^()]*\) )?([\w$.]+)"
)


@dataclass(slots=True)
class Hit:
    number: int
    text: str
    match: str
    defines: bool
    exact: bool = False  # The match is the whole name that is defined.


@dataclass
class File:
    path: str
    role: kinds.Role = "source"
    count: int = 0
    size: int = 0
    hits: list[Hit] = field(default_factory=list)

    @property
    def is_foreign(self) -> bool:
        """Whether it is build output or vendored, so that nobody here edits it."""
        return self.role == "foreign"


def matching(root: Path, paths: list[str], pattern: str, limit: int) -> list[File]:
    """Return the files that have hits. At most `limit` hits will be shown."""
    budget, pattern = patterns.Budget(), patterns.trimmed(pattern)
    expression, portable = patterns.compiled(pattern, budget), patterns.is_portable(pattern)
    files = []
    for path in ripgrep.candidates(root, paths, pattern) if portable else paths:
        with suppress(OSError, Refused, streams.Unreadable):
            if (file := _searched(root, path, expression, budget)).count:
                files.append(file)
                # With so many files, few of one file's ordinary hits could ever be shown.
                if len(files) > min(20 * limit, 1000):
                    kept = [hit for n, hit in enumerate(file.hits) if hit.defines or n < 3]
                    file.hits = kept[:limit]
    return files


def ordered(files: list[File], repository: Container[str]) -> list[File]:
    """Give the files their roles, and return them with source first and build output last."""
    for file in files:
        is_built = kinds.is_build_output(file.path, repository)
        file.role = "foreign" if is_built else kinds.role_of(file.path, kinds.format_of(file.path))
    return sorted(files, key=lambda file: (_ROLES.index(file.role), file.path))


def regular(root: Path, paths: list[str]) -> list[str]:
    """Return the regular files. Links are passed over, as they are by ripgrep and `git grep`."""

    @cache
    def is_real(folder: str) -> bool:
        return confined(root, folder) == root / folder

    found = []
    for path in paths:
        with suppress(OSError, Refused):
            folder = path.rpartition("/")[0]
            if is_real(folder) and stat.S_ISREG(os.lstat(f"{root}/{path}").st_mode):
                found.append(path)
    return found


def blocks(path: Path) -> Iterator[list[str]]:
    with open_regular(path) as file:
        data = file.read(LARGEST + 1)
        if holds_key(data) or (is_binary(data) and kinds.kind_of(path.name) != "log"):
            return
        if len(data) <= LARGEST and not is_binary(data):
            yield lines_of(text_of(data))
            return
        block, size = [], 0
        for line in streams.lines_in(file):
            block.append(line)
            if (size := size + len(line)) > LARGEST // 4 or len(block) >= BLOCK:
                yield block
                block, size = [], 0
        yield block


def _searched(root: Path, path: str, expression: re.Pattern[str], budget: patterns.Budget) -> File:
    file, first, is_code = File(path), 1, kinds.is_code(kinds.format_of(path))
    find = _across_lines if patterns.spans_lines(expression.pattern) else _within_lines
    for lines in blocks(root / path):
        with budget.spending(sum(map(len, lines))):
            spans = find(expression, lines)
        for place, span in spans.items():
            file.count += 1
            file.size += len(lines[place]) + len(str(first + place)) + 3
            if len(file.hits) < KEPT:
                file.hits.append(_hit(first + place, lines[place], *span, is_code))
        first += len(lines)
    return file


def _within_lines(expression: re.Pattern[str], lines: list[str]) -> dict[int, tuple[int, int]]:
    """Return where the first match lies in each line that has one, by the line's index."""
    matches = list(map(expression.search, lines))
    return {n: found.span() for n, found in enumerate(matches) if found} if any(matches) else {}


def _across_lines(expression: re.Pattern[str], lines: list[str]) -> dict[int, tuple[int, int]]:
    """Return each line that a match touches, whole, by its index."""
    text, spans, place, counted = "\n".join([*lines, ""]), {}, 0, 0
    for found in expression.finditer(text):
        place, counted = place + text.count("\n", counted, found.start()), found.start()
        for each in range(place, min(place + found[0][:-1].count("\n") + 1, len(lines))):
            spans[each] = 0, len(lines[each])
    return spans


def _hit(number: int, line: str, start: int, end: int, is_code: bool) -> Hit:
    introduced = _INTRODUCED.search(line, 0, 300) if is_code else None
    defines = bool(introduced and start < introduced.end(1) and introduced.start(1) < end)
    indent = len(line) - len(line.lstrip())
    text = pages.narrowed(line.strip(), start - indent, WIDEST)
    return Hit(number, text, line[start:end][:WIDEST], defines)


def mark_definitions(root: Path, file: File) -> None:
    from agentctx.reading.outline import outline

    format, names = kinds.format_of(file.path), dict[int, str]()
    if kinds.is_code(format) and format != kinds.SCRIPT:
        with suppress(OSError, Refused), open_regular(root / file.path) as opened:
            if len(data := opened.read(LARGEST + 1)) > LARGEST:
                return
            defined = symbols(outline(text_of(data), format).definitions)
            names = {each.line: each.short for each in defined}
    for hit in file.hits:
        name = names.get(hit.number)
        hit.defines = bool(name and (hit.match in name or name in hit.match or hit.defines))
        hit.exact = bool(name and name in hit.match)
