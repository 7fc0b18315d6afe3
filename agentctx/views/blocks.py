"""What a view is made of. Every string is text: no renderer takes it for markup."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeVar

R = TypeVar("R")
Tone = Literal["", "strong", "accent", "quiet", "good", "warning", "bad"]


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
    quotes: bool = False  # It quotes the user's text, so its backticks mark nothing.


class Note(NamedTuple):
    """A remark of lesser weight."""

    text: str


class Line(NamedTuple):
    """One line that is never wrapped, as it may hold a path."""

    text: str
    tone: Tone = ""


class Command(NamedTuple):
    """Something to paste into a shell."""

    text: str
    label: str = ""
    indent: int = 2


class Verbatim(NamedTuple):
    """Quoted text that keeps its lines, such as a diff or a brief."""

    text: str


class Bar(NamedTuple):
    """A table's cell that shows a share from 0 to 1."""

    share: float
    colour: str = ""  # A class in the style sheet of HTML pages.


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


class Tiles(NamedTuple):
    """A few key figures, each a value and the words that follow it."""

    figures: Sequence[tuple[str, str]]


class Card(NamedTuple):
    """One of several like things, such as a finding, with what it is worth."""

    title: str
    amount: str
    body: Sequence["Block"]

    def heading(self) -> str:
        return f"{self.title} ({self.amount})" if self.amount else self.title


class Picture(NamedTuple):
    """A chart or the like for HTML, and what every other medium shows in its place."""

    markup: Sequence[str]  # Made by `render.markup.tag`. Any other string is escaped.
    instead: Sequence["Block"] = ()


Simple = Title | Heading | Paragraph | Note | Line | Command | Verbatim | Table | Gap
Block = Simple | Tiles | Card | Picture
View = Callable[[R], Iterable[Block]]


def simplified(blocks: Iterable[Block]) -> Iterator[Simple]:
    """Yield the blocks, with text in place of those that only HTML can lay out."""
    for block in blocks:
        match block:
            case Tiles(figures):
                yield Paragraph(", ".join(map(" ".join, figures)), "strong")
            case Card(body=body):
                yield from simplified([Heading(block.heading()), *body])
            case Picture(instead=instead):
                yield from simplified(instead)
            case _:
                yield block
