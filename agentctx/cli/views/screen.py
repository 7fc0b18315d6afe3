"""Headings, paragraphs and tables that fit 80 columns. All text is shown as text."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from agentctx.core.formats import shorten
from agentctx.core.text import safe

GAP = "  "
WIDEST = 110


class Screen:
    def __init__(self) -> None:
        self._console = Console(highlight=False)
        self.width = min(self._console.width, WIDEST) if self._console.is_terminal else 80

    def say(self, text: str = "", style: str = "", indent: int = 0, lead: str = "") -> None:
        """A paragraph. Its first line begins with `lead`, and the others line up after that."""
        lead = " " * indent + lead
        for line in Text(safe(text), style).wrap(self._console, max(20, self.width - len(lead))):
            line.rstrip()
            self._console.print(Text(lead) + line, soft_wrap=True)
            lead = " " * len(lead)

    def heading(self, text: str) -> None:
        self.say()
        self.say(text, "bold")

    def note(self, text: str) -> None:
        self.say(text, "dim")

    def bar(self, share: float, width: int) -> str:
        return ("#" if self._console.options.ascii_only else "█") * round(share * width)

    def table(
        self,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        footer: Sequence[str] = (),
        align: str = "",
        flexible: int = 0,
    ) -> None:
        """`align` has "<" or ">" for each column. The flexible one is cut to make the rest fit."""
        lines = [[safe(cell) for cell in line] for line in (header, *rows, footer) if line]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        if not widths:
            return
        excess = sum(widths) + len(GAP) * (len(widths) - 1) - self.width
        widths[flexible] = max(min(8, widths[flexible]), widths[flexible] - max(0, excess))
        text = Text()
        for index, line in enumerate(lines):
            cells = map(_fit, line, widths, align or "<" + ">" * len(widths))
            strong = (header and index == 0) or (footer and line is lines[-1])
            text.append(GAP.join(cells).rstrip() + "\n", "bold" if strong else None)
        self._console.print(text, soft_wrap=True, end="")


def _fit(cell: str, width: int, side: str) -> str:
    length = width
    while cell_len(shorten(cell, length)) > width and length > 2:  # Wide characters count twice.
        length -= 1
    cell = shorten(cell, length)
    return set_cell_size(cell, width) if side == "<" else " " * (width - cell_len(cell)) + cell
