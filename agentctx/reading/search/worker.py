"""Finds the hits, puts definitions first, and words the answer."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from agentctx.core.confinement import Refused, confined, holds_key, open_regular
from agentctx.core.formats import plural
from agentctx.core.text import safe_lines, shown
from agentctx.core.text_files import lines_of, text_of
from agentctx.reading import kinds, pages, streams
from agentctx.reading.binary import is_binary
from agentctx.reading.kinds import LARGEST
from agentctx.reading.search import patterns, ripgrep
from agentctx.reading.structure import symbols

BLOCK = 5000  # Lines.
KEPT = 2000  # Hits of one file, among which its definitions are looked for.
OUTLINED = 25  # Files. In the others, a definition is known only by its keyword.
WIDEST = 200
REPLY = 25_000

_ROLES = ["source", "stub", "config", "test", "example", "docs", "foreign"]
_INTRODUCED = re.compile(
    r"\b(?:def|class|function|func|fn|fun|struct|enum|trait|interface|type|module|const|let|var)"
    r"[ *]+(?:\([^()]*\) )?([\w$.]+)"
)


class Found(NamedTuple):
    text: str
    hits: int
    files: int
    plain_size: int  # Characters that `grep -rn` would have printed.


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
    count: int = 0
    size: int = 0
    hits: list[Hit] = field(default_factory=list)

    @property
    def order(self) -> tuple[int, str]:
        return _ROLES.index(kinds.role_of(self.path, kinds.format_of(self.path))), self.path


def run(root: Path, paths: list[str], pattern: str, limit: int, prefix: str) -> Found:
    budget, pattern = patterns.Budget(), patterns.trimmed(pattern)
    expression, portable = patterns.compiled(pattern, budget), patterns.is_portable(pattern)
    paths = _regular(root, paths)
    files = []
    for path in ripgrep.candidates(root, paths, pattern) if portable else paths:
        with suppress(OSError, Refused, streams.Unreadable):
            if (file := _searched(root, path, expression, budget)).count:
                files.append(file)
                # With so many files, few of one file's ordinary hits could ever be shown.
                if len(files) > 20 * limit:
                    kept = [hit for n, hit in enumerate(file.hits) if hit.defines or n < 3]
                    file.hits = kept[:limit]
    files.sort(key=lambda file: file.order)
    for file in sorted(files, key=lambda file: not any(h.defines for h in file.hits))[:OUTLINED]:
        _mark_definitions(root, file)
    total = sum(file.count for file in files)
    plain = sum(file.size + file.count * len(prefix + file.path) for file in files)
    text = _rendered(files, limit, prefix) or f"No hits in {plural(len(paths), 'file')}."
    return Found(text, total, len(files), plain)


def _regular(root: Path, paths: list[str]) -> list[str]:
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


def _blocks(path: Path) -> Iterator[list[str]]:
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
    for lines in _blocks(root / path):
        with budget.spending(sum(map(len, lines))):
            matches = list(map(expression.search, lines))
        for number, found in enumerate(matches, first) if any(matches) else ():
            if found:
                file.count += 1
                file.size += len(found.string) + len(str(number)) + 3
                if len(file.hits) < KEPT:
                    file.hits.append(_hit(number, found, is_code))
        first += len(lines)
    return file


def _hit(number: int, found: re.Match[str], is_code: bool) -> Hit:
    line, (start, end) = found.string, found.span()
    introduced = _INTRODUCED.search(line, 0, 300) if is_code else None
    defines = bool(introduced and start < introduced.end(1) and introduced.start(1) < end)
    indent = len(line) - len(line.lstrip())
    text = pages.narrowed(line.strip(), start - indent, WIDEST)
    return Hit(number, text, found[0][:WIDEST], defines)


def _mark_definitions(root: Path, file: File) -> None:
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


def _rendered(files: list[File], limit: int, prefix: str) -> str:
    """Return the hits as text. Every file gets a few hits before any gets many."""
    ranked = sorted(
        (
            (not hit.exact) + (not hit.defines),
            0 if hit.defines else place // 5,
            order,
            hit.number,
            place,
        )
        for order, file in enumerate(files)
        for place, hit in enumerate(file.hits)
    )
    rows, left, room = [], [file.count for file in files], REPLY
    for ordinary, _, order, number, place in islice(ranked, limit):
        file = files[order]
        row = f"{shown(prefix + file.path)}:{number}: {safe_lines(file.hits[place].text)}"
        if (room := room - len(row) - 1) >= 0:
            rows.append((ordinary, order, number, row))
            left[order] -= 1
    lines = [row for *_, row in sorted(rows)]
    if rest := sorted(((-n, order) for order, n in enumerate(left) if n)):
        most = ", ".join(f"{prefix}{files[order].path} ({-n:,})" for n, order in rest[:3])
        count = f"{plural(sum(left), 'more hit')} in {plural(len(rest), 'file')}"
        lines.append(shown(f"[{count}, most in {most}. Narrow the pattern or the root.]"))
    return "\n".join(lines)
