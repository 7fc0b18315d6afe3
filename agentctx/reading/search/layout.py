"""Words a search's answer: its hits, alone or with their neighbours, or the files that have any."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from agentctx.core.confinement import Refused
from agentctx.core.formats import plural
from agentctx.core.text import safe_lines, shown
from agentctx.reading import pages, streams
from agentctx.reading.search.hits import File, Hit, blocks
from agentctx.reading.search.query import Query

REPLY = 25_000
WIDEST = 500  # Characters of a line that comes with its neighbours.


class Answer(NamedTuple):
    text: str
    plain_size: int  # Characters that grep would have printed, at the least.


class _Ranked(NamedTuple):
    foreign: bool
    ordinary: int  # 0 defines the very name, 1 defines something, and 2 nothing.
    round: int  # Every file gets a few hits before any gets many.
    order: int  # Of its file.
    place: int  # Among that file's hits.


def of_files(files: list[File], query: Query, prefix: str) -> Answer:
    counted = query.output == "count"
    rows = [shown(prefix + file.path) + (f":{file.count}" if counted else "") for file in files]
    kept, room = [], REPLY
    for row in rows[: query.limit]:
        if (room := room - len(row) - 1) >= 0:
            kept.append(row)
    if missing := len(rows) - len(kept):
        kept.append(f"[{plural(missing, 'more file')}. Raise the limit, or narrow the search.]")
    if counted:
        total = sum(file.count for file in files)
        kept.append(f"[{plural(total, 'hit')} in {plural(len(files), 'file')}.]")
    return Answer("\n".join(kept), sum(len(row) + 1 for row in rows))


def of_lines(files: list[File], query: Query, prefix: str) -> Answer:
    rows, room = {}, REPLY
    for rank in _best(files, query.limit):
        hit = (file := files[rank.order]).hits[rank.place]
        row = f"{shown(prefix + file.path)}:{hit.number}: {safe_lines(hit.text)}"
        if (room := room - len(row) - 1) >= 0:
            rows[rank] = row
    lines = [rows[rank] for rank in sorted(rows, key=lambda rank: rank._replace(round=0))]
    lines += _rest(files, Counter(rank.order for rank in rows), prefix)
    return Answer("\n".join(lines), _plain_size(files, prefix))


def with_context(root: Path, files: list[File], query: Query, prefix: str) -> Answer:
    """Return each file's path, and under it the lines as grep numbers them: `7:` is a hit."""
    best = [(rank.order, files[rank.order].hits[rank.place]) for rank in _best(files, query.limit)]
    texts: dict[int, dict[int, str]] = {}  # By the file's order, and the line's number.
    kept: dict[int, set[int]] = {}
    room = REPLY
    for order, hit in best:
        if room < 0:
            break
        if order not in texts:
            own = (each for of, each in best if of == order)
            texts[order] = _neighbours(root / files[order].path, own, query)
            room -= len(prefix + files[order].path) + 2
        for number in sorted(_window(hit, query), key=lambda number: abs(number - hit.number)):
            if number in texts[order] and number not in kept.get(order, ()):
                if (room := room - len(f"{number}-{texts[order][number]}\n")) < 0:
                    break
                kept.setdefault(order, set()).add(number)
        room -= len("--\n")
    lines, counts, around = [], Counter[int](), 0
    for order, numbers in kept.items():
        hits = {hit.number for hit in files[order].hits} & numbers
        counts[order] = len(hits)
        around += sum(len(f"{number}-{texts[order][number]}\n") for number in numbers - hits)
        lines.append(shown(prefix + files[order].path))
        for start, end in pages.runs(numbers):
            lines += (
                f"{n}{':' if n in hits else '-'}{texts[order][n]}" for n in range(start, end + 1)
            )
            lines.append("--")
        lines[-1] = ""
    lines = lines[:-1] + _rest(files, counts, prefix)
    if room < 0:
        lines.append("[That is all that one reply holds. Ask for fewer lines around each hit.]")
    return Answer("\n".join(lines), _plain_size(files, prefix) + around)


def _best(files: list[File], limit: int) -> list[_Ranked]:
    ranked = (
        _Ranked(
            file.is_foreign, 2 - hit.exact - hit.defines, 0 if hit.defines else n // 5, order, n
        )
        for order, file in enumerate(files)
        for n, hit in enumerate(file.hits)
    )
    return sorted(ranked)[:limit]


def _window(hit: Hit, query: Query) -> range:
    return range(max(hit.number - query.before, 1), hit.number + query.after + 1)


def _neighbours(path: Path, hits: Iterable[Hit], query: Query) -> dict[int, str]:
    """Return the lines in the hits' windows, by number. A long line keeps the part that matched."""
    matches = {hit.number: hit for hit in hits}
    wanted, found = {number for hit in matches.values() for number in _window(hit, query)}, {}
    with suppress(OSError, Refused, streams.Unreadable):
        for number, line in islice(enumerate(chain.from_iterable(blocks(path)), 1), max(wanted)):
            if number in wanted:
                at = line.find(matches[number].match) if number in matches else 0
                found[number] = safe_lines(pages.narrowed(line, at, WIDEST))
    return found


def _rest(files: list[File], counts: Counter[int], prefix: str) -> list[str]:
    """Return a line on the hits beyond those shown, which `counts` has by their file's order."""
    left = {order: n for order, file in enumerate(files) if (n := file.count - counts[order])}
    if not left:
        return []
    fullest = sorted(left, key=lambda order: -left[order])[:3]
    most = ", ".join(f"{prefix}{files[order].path} ({left[order]:,})" for order in fullest)
    count = f"{plural(sum(left.values()), 'more hit')} in {plural(len(left), 'file')}"
    return [shown(f"[{count}, most in {most}. Raise the limit, or narrow the search.]")]


def _plain_size(files: list[File], prefix: str) -> int:
    return sum(file.size + file.count * len(prefix + file.path) for file in files)
