"""Fits the user's words and a brief's sections into a budget."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain

from agentctx.api.handoff import MessageCounts
from agentctx.core.formats import plural
from agentctx.router.directions import Directions, Piece

# The shares of the budget that the user's words may take before the sections have theirs: rules,
# short messages, and long ones, which are mostly pasted.
ESSENTIAL, SHORT, LONG = 0.9, 0.6, 0.45


@dataclass
class Section:
    heading: str
    items: list[str]  # The most useful first. A brief has as many of them as fit.
    share: float  # Of what the user's words leave.
    most: int
    layout: Callable[[list[str]], str] = "\n".join
    unit: str = ""  # Given one, the section says how many are missing.
    required: bool = True  # It says so even if all are.
    # If given, the items stand before the messages with these numbers, and not under the heading.
    before: list[int] = field(default_factory=list)
    kept: int = 0

    def text(self) -> str:
        if not (self.kept or self.required):
            return ""
        missing = len(self.items) - self.kept if self.unit else 0
        parts = [self.layout(self.items[: self.kept])] if self.kept else []
        if missing:
            parts.append(f"({plural(missing, self.unit)} left out.)")
        return "\n".join([f"## {self.heading}", *parts]) if parts else ""


@dataclass
class Draft:
    opening: str
    directions: Directions
    budget: int
    size: Callable[[str], int]
    sections: list[Section] = field(default_factory=list)
    kept: dict[Piece, None] = field(default_factory=dict)  # In the order of their admission.

    def text(self) -> str:
        parts = [self.opening]
        if self.directions.messages:
            placed = (zip(s.before, s.items[: s.kept], strict=False) for s in self.sections)
            parts += [f"## {self.directions.heading}"]
            parts += self.directions.lines(self.kept, dict(chain.from_iterable(placed)))
        missing, partial = self.directions.left_out(self.kept)
        if missing or partial:
            total = plural(len(self.directions.messages), "message")
            parts.append(f"(Of {total}, {missing:,} left out and {partial:,} shortened to fit.)")
        parts += filter(None, (section.text() for section in self.sections if not section.before))
        return "\n\n".join(parts) + "\n"

    def room(self, share: float = 1) -> int:
        return int(self.budget * share) - self.size(self.text())

    def admit(self, runs: Iterable[list[Piece]], share: float) -> None:
        """Keep as much from the start of each run of pieces as fits this share of the budget."""
        room, before = self.room(share), len(self.kept)
        label, gap = self.size("**100.** \n\n"), self.size("[… 1,000 characters left out]\n```\n")
        for run in runs:
            for piece in (each for each in run if each not in self.kept):
                siblings = self.directions.messages[piece.message]
                extra = label if piece.place == 0 else 0
                if len(siblings) > 1 and siblings[piece.place - 1] not in self.kept:
                    extra += gap
                if (cost := self.size(piece.text) + extra) > room:
                    break
                room -= cost
                self.kept[piece] = None
        # The costs above are close, but only the whole text has a size.
        while len(self.kept) > before and self.room(share) < 0:
            self.kept.popitem()

    def grow(self, section: Section, room: float, most: int | None = None) -> None:
        limit = self.size(section.text()) + min(room, self.room())
        before = section.kept
        while section.kept < min(len(section.items), most or section.most):
            section.kept += 1
            if self.size(section.text()) > limit:
                section.kept -= 1
                break
        while section.kept > before and self.room() < 0:
            section.kept -= 1

    def begin(self) -> None:
        """Keep as much of the user's words as comes before any section."""
        messages = self.directions.by_priority()
        self.admit(([piece] for piece in self.directions.essential()), ESSENTIAL)
        self.admit(([piece] for each in messages for piece in each if piece.rule), LONG)
        self.admit((message for message in messages if len(message) == 1), SHORT)
        self.admit(messages, LONG)

    def finish(self) -> None:
        """Give each section its share. What is left goes to the user's words, then to any."""
        for section in self.sections:  # The first item may be larger than a share.
            if section.share:
                self.grow(section, self.room() / 3, most=1)
        spare = self.room() / max(1, sum(each.share for each in self.sections if each.items))
        for section in self.sections:
            self.grow(section, spare * section.share)
        self.admit(self.directions.by_priority(), 1)
        for section in self.sections:
            self.grow(section, self.budget)

    def counts(self) -> MessageCounts:
        left_out, shortened = self.directions.left_out(self.kept)
        return {
            "total": len(self.directions.messages),
            "left_out": left_out,
            "shortened": shortened,
        }
