"""Blocks as styled lines that fit a width, for the terminal and for the dashboard."""

import os
from collections.abc import Iterable, Iterator
from itertools import dropwhile

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions
from rich.text import Text

from agentctx.core.formats import shorten
from agentctx.core.text import safe_lines, shown
from agentctx.views import blocks as b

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


def show(blocks: Iterable[b.Block]) -> None:
    """Print the blocks at the terminal's width. A pipe has none, so there no table is cut."""
    console = Console(highlight=False)
    has_width = console.is_terminal or os.environ.get("COLUMNS", "").isdigit()
    solid = "#" if console.options.ascii_only else "█"
    for block in b.simplified(blocks):
        for line in _lines(block, console, console.width if has_width else None, solid):
            console.print(line, soft_wrap=True)


class Page:
    """The blocks as something that rich or Textual can draw at any width."""

    def __init__(self, blocks: Iterable[b.Block]) -> None:
        self.blocks = list(b.simplified(blocks))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        width = options.max_width
        lines = (line for block in self.blocks for line in _lines(block, console, width, LOW_BLOCK))
        yield from dropwhile(lambda line: not line, lines)  # A heading needs no gap at the top.


def bar(share: float, mark: str = LOW_BLOCK) -> str:
    return mark * round(share * BAR)


def fit(cell: str, width: int, side: str = "<") -> str:
    """Return the cell, shortened or padded to exactly that width."""
    cell, length = shown(cell), max(2, width)
    while cell_len(shorten(cell, length)) > width and length > 2:  # Wide characters count twice.
        length -= 1
    cell = shorten(cell, length)
    return set_cell_size(cell, width) if side == "<" else " " * (width - cell_len(cell)) + cell


def _lines(block: b.Simple, console: Console, width: int | None, mark: str) -> Iterator[Text]:
    match block:
        case b.Title(text):
            yield from _wrapped(b.Paragraph(text, "strong"), console, width)
        case b.Heading(text):
            yield Text()
            yield from _wrapped(b.Paragraph(text, "strong"), console, width)
        case b.Note(text):
            yield from _wrapped(b.Paragraph(text, "quiet"), console, width)
        case b.Paragraph():
            yield from _wrapped(block, console, width)
        case b.Line(text, tone):
            yield Text(shown(text), STYLES[tone])
        case b.Command(text, label, indent):
            yield Text(" " * indent + shown(f"{label}: {text}" if label else text))
        case b.Verbatim(text):
            yield Text(safe_lines(text.replace("\r\n", "\n")).encode(errors="replace").decode())
        case b.Table():
            yield from _table(block, mark, width)
        case b.Gap():
            yield Text()


def _wrapped(paragraph: b.Paragraph, console: Console, width: int | None) -> Iterator[Text]:
    lead = " " * paragraph.indent + shown(paragraph.lead)
    room = max(20, min(width or PIPED_PROSE, LONGEST_PROSE) - len(lead))
    for line in Text(shown(paragraph.text), STYLES[paragraph.tone]).wrap(console, room):
        line.rstrip()
        yield Text(lead) + line
        lead = " " * len(lead)


def _table(table: b.Table, mark: str, width: int | None) -> Iterator[Text]:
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
    sides, drawn = table.sides(), []
    for line in lines:
        drawn.append(Text(GAP.join(map(fit, line, widths, sides)).rstrip()))
    for index in [index for index, has in ((0, table.header), (-1, table.footer)) if has]:
        drawn[index].stylize("bold")
    whole = Text("\n").join(drawn)
    whole.highlight_regex(f"[█{LOW_BLOCK}]+", "cyan")
    yield whole
