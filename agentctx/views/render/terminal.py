"""Blocks as styled lines that fit a width, for the terminal and for the dashboard.

rich measures and wraps the text. Its console takes as long to load as a served command to run, so
the few styles are written here.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import dropwhile, pairwise
from typing import TYPE_CHECKING

from rich._wrap import divide_line
from rich.cells import cell_len, set_cell_size

from agentctx.core.formats import shorten
from agentctx.core.text import safe_lines, shown
from agentctx.views import blocks as b

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions
    from rich.text import Text

GAP = "  "
BAR = 10  # Columns.
LOW_BLOCK = "▇"  # It is not as high as its line, so that bars in a column stay apart.
LONGEST_PROSE = 110  # Columns. Tables take all there are.
PIPED_PROSE = 80
STYLES: dict[b.Tone, str] = {
    "": "",
    "strong": "bold",
    "accent": "bold cyan",
    "quiet": "dim",
    "good": "green",
    "warning": "yellow",
    "bad": "bold red",
}
_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}

Styled = list[tuple[str, str]]  # A line's pieces, each with its style.


def show(blocks: Iterable[b.Block]) -> None:
    """Print the blocks at the terminal's width. A pipe has none, so there no table is cut."""
    env = os.environ
    is_terminal = {"0": False, "1": True}.get(
        env.get("TTY_COMPATIBLE", ""), bool(env.get("FORCE_COLOR")) or sys.stdout.isatty()
    )
    codes = _CODES if is_terminal and env.get("TERM", "").lower() not in ("dumb", "unknown") else {}
    codes = {name: code for name, code in codes.items() if code < 30 or not env.get("NO_COLOR")}
    columns = env.get("COLUMNS", "")
    width = int(columns) if columns.isdecimal() else _width() if is_terminal else None
    solid = "█" if (sys.stdout.encoding or "utf-8").lower().startswith("utf") else "#"
    for block in b.simplified(blocks):
        for line in _lines(block, width, solid):
            print("".join(_painted(text, style, codes) for text, style in line))
    sys.stdout.flush()


def _width() -> int:
    for stream in (0, 1, 2):
        with suppress(OSError):
            return os.get_terminal_size(stream).columns or PIPED_PROSE
    return PIPED_PROSE


def _painted(text: str, style: str, codes: dict[str, int]) -> str:
    wanted = ";".join(str(codes[name]) for name in style.split() if name in codes)
    return f"\x1b[{wanted}m{text}\x1b[0m" if text and wanted else text


class Page:
    """The blocks as something that rich or Textual can draw at any width."""

    def __init__(self, blocks: Iterable[b.Block]) -> None:
        self.blocks = list(b.simplified(blocks))

    def __rich_console__(self, console: "Console", options: "ConsoleOptions") -> Iterator["Text"]:
        from rich.text import Text

        width = options.max_width
        lines = (line for block in self.blocks for line in _lines(block, width, LOW_BLOCK))
        texts = (Text.assemble(*line) for line in lines)
        yield from dropwhile(lambda text: not text, texts)  # A heading needs no gap at the top.


def bar(share: float, mark: str = LOW_BLOCK) -> str:
    return mark * round(share * BAR)


def fit(cell: str, width: int, side: str = "<") -> str:
    """Return the cell, shortened or padded to exactly that width."""
    cell, length = shown(cell), max(2, width)
    while cell_len(shorten(cell, length)) > width and length > 2:  # Wide characters count twice.
        length -= 1
    cell = shorten(cell, length)
    return set_cell_size(cell, width) if side == "<" else " " * (width - cell_len(cell)) + cell


def _lines(block: b.Simple, width: int | None, mark: str) -> Iterator[Styled]:
    match block:
        case b.Title(text):
            yield from _wrapped(b.Paragraph(text, "strong"), width)
        case b.Heading(text):
            yield []
            yield from _wrapped(b.Paragraph(text, "strong"), width)
        case b.Note(text):
            yield from _wrapped(b.Paragraph(text, "quiet"), width)
        case b.Paragraph():
            yield from _wrapped(block, width)
        case b.Line(text, tone):
            yield [(shown(text), STYLES[tone])]
        case b.Command(text, label, indent):
            yield [(" " * indent + shown(f"{label}: {text}" if label else text), "")]
        case b.Verbatim(text):
            text = safe_lines(text.replace("\r\n", "\n")).replace("\f", "").expandtabs()
            yield [(text.encode(errors="replace").decode(), "")]
        case b.Table():
            yield from _table(block, mark, width)
        case b.Gap():
            yield []


def _wrapped(paragraph: b.Paragraph, width: int | None) -> Iterator[Styled]:
    lead, text = " " * paragraph.indent + shown(paragraph.lead), shown(paragraph.text)
    room = max(20, min(width or PIPED_PROSE, LONGEST_PROSE) - len(lead))
    for start, end in pairwise([0, *divide_line(text, room), len(text)]):
        yield [(lead, ""), (text[start:end].rstrip(), STYLES[paragraph.tone])]
        lead = " " * len(lead)


def _table(table: b.Table, mark: str, width: int | None) -> Iterator[Styled]:
    lines = [
        [bar(cell.share, mark) if isinstance(cell, b.Bar) else shown(cell) for cell in line]
        for line in (table.header, *table.rows, table.footer)
        if line
    ]
    if not lines:
        return
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    excess = max(0, sum(widths) + len(GAP) * (len(widths) - 1) - width) if width else 0
    wanted = widths[table.flexible]
    widths[table.flexible] = max(min(8, wanted), wanted - excess)
    sides = table.sides()
    strong = {index for index, has in ((0, table.header), (len(lines) - 1, table.footer)) if has}
    for index, line in enumerate(lines):
        style = "bold" if index in strong else ""
        pieces = re.split(f"([█{LOW_BLOCK}]+)", GAP.join(map(fit, line, widths, sides)).rstrip())
        yield [(piece, f"{style} cyan" if n % 2 else style) for n, piece in enumerate(pieces)]
