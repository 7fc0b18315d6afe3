"""Text for the screen. Whatever passes through here is never markup or an escape sequence."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from agentctx.core import phrases
from agentctx.core.formats import shorten
from agentctx.core.text import shown
from agentctx.tui.loader import Result


def say(text: str = "", style: str = "") -> Text:
    return Text("\n".join(map(shown, text.replace("\r\n", "\n").split("\n"))), style)


def note(text: str) -> Text:
    return say(text, "dim")


def heading(text: str) -> Text:
    return say(f"\n{text}", "bold")


def page(parts: Iterable[RenderableType]) -> Group:
    return Group(*parts)


def table(header: Sequence[str], rows: Iterable[Sequence[str | Text]], align: str) -> Table:
    """The last column gives way when there is too little room."""
    made = Table(box=None, pad_edge=False, show_header=bool(header), expand=True)
    for index, side in enumerate(align):
        made.add_column(
            say(header[index] if header else ""),
            justify="left" if side == "<" else "right",
            no_wrap=True,
            ratio=1 if index == len(align) - 1 else None,
        )
    for row in rows:
        made.add_row(*(cell if isinstance(cell, Text) else Text(shown(cell)) for cell in row))
    return made


def fit(cell: str, width: int, side: str = "<") -> str:
    cell, length = shown(cell), max(2, width)
    while cell_len(shorten(cell, length)) > width and length > 2:  # Wide characters count twice.
        length -= 1
    cell = shorten(cell, length)
    return set_cell_size(cell, width) if side == "<" else " " * (width - cell_len(cell)) + cell


def bar(share: float, width: int) -> str:
    """It is not as high as its line, so that bars in a column stay apart."""
    return "▇" * round(share * width)


def no_sessions(result: Result) -> str:
    if places := result["ingest"].get("looked_in"):
        return "\n".join(
            [
                "No transcripts found. Sessions appear here as soon as an agent starts one.",
                "To look around on generated sessions, run `agentctx ui --demo`.",
                "If yours are elsewhere, add the folder under [roots] in the settings file that "
                "`agentctx sources` names. `agentctx doctor` finds folders that cannot be read.",
                "\nagentctx looked in:",
                *(f"  {shown(place)}" for place in places),
            ]
        )
    return (
        f"{phrases.scope(result['scope'])}\n{phrases.nothing_here(result['sessions_elsewhere'])}\n"
        "Press p to switch between this project and all, d for another period, g for another agent."
    )
