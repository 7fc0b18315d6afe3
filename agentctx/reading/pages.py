"""Lines that were picked from a file, and how they are shown: verbatim, under their numbers."""

from collections.abc import Iterable
from itertools import groupby

WIDEST = 2000  # Characters of one line.
HEADER = 18  # Characters, about.

Page = dict[int, str]


def span(start: int, end: int) -> str:
    return f"{start}-{end}" if end > start else str(start)


def line_span(start: int, end: int) -> str:
    return f"lines {start}-{end}" if end > start else f"line {start}"


def runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    groups = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    members = ([number for _, number in group] for _, group in groups)
    return [(each[0], each[-1]) for each in members]


def rendered(page: Page) -> str:
    """Return each run under a header. That costs less than numbered lines, and can be copied."""
    blocks = []
    for start, end in runs(page):
        blocks.append(f"[{line_span(start, end)}]")
        blocks += map(page.__getitem__, range(start, end + 1))
    return "\n".join(blocks)


def narrowed(line: str, around: int = 0, width: int = WIDEST) -> str:
    """Return the line, or if it is too long, the part at its start or around a place in it."""
    if len(line) <= width:
        return line
    start = max(0, min(around - width // 4, len(line) - width))
    before, after = "[...] " if start else "", " [...]" if start + width < len(line) else ""
    return before + line[start : start + width] + after


def left_out(shown: int, total: int | None, names: list[str], example: str) -> str:
    """Return a partial view's last line. `total` is None if the file was not read to its end."""
    count = "the rest" if total is None else f"{total - shown:,} of {total:,} lines"
    among = f", with {', '.join(names)}" if names else ""
    return f'[Left out: {count}{among}. Get more with lines="{example}", a query, or full=true.]'
