"""What a view is made of. Every string is text: no renderer takes it for markup."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, TypeVar

R = TypeVar("R")
Tone = Literal["", "strong", "accent", "quiet", "warning", "bad"]


class Title(NamedTuple):
    text: str


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    """Prose, wrapped to fit. Backticks mark commands."""

    text: str
    tone: Tone = ""
    indent: int = 0
    lead: str = ""  # Begins the first line, as "1. " does. The others line up after it.


class Note(NamedTuple):
    """A remark of lesser weight."""

    text: str


class Line(NamedTuple):
    """One line that is never wrapped, as it may hold a path."""

    text: str


class Command(NamedTuple):
    """Something to paste into a shell."""

    text: str
    label: str = ""


class Verbatim(NamedTuple):
    """Quoted text that keeps its lines, such as a diff or a brief."""

    text: str


class Bar(NamedTuple):
    """A table's cell that shows a share from 0 to 1."""

    share: float


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str | Bar]]
    footer: Sequence[str] = ()
    align: str = ""  # "<" or ">" for each column. By default all but the first are numbers.
    flexible: int = 0  # The column that is cut where the table is too wide.

    def sides(self) -> str:
        return self.align or "<" + ">" * (len(self.header or self.rows[0]) - 1)


class Gap(NamedTuple):
    """An empty line, where blocks are not spaced by themselves."""


Block = Title | Heading | Paragraph | Note | Line | Command | Verbatim | Table | Gap
View = Callable[[R], Iterable[Block]]
