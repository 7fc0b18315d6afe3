"""Picks the definitions of a file that a task is about."""

from typing import NamedTuple

from agentctx.contextlayer.analysis import Detail
from agentctx.reading import relevance
from agentctx.reading.question import Frame, Question
from agentctx.reading.structure import Definition

SMALL = 40  # Lines. A class of no more is shown whole, rather than method by method.
WEAK = 0.3  # What scores less than this share of the best is left out.
LOOSE = 0.6  # What lines between definitions count for, beside a definition.


class Excerpt(NamedTuple):
    path: str
    start: int
    end: int
    name: str  # Of the definition, if it is one.
    score: float = 0

    def __str__(self) -> str:
        return f"{self.path}:{self.start}-{self.end} {self.name}".rstrip()

    @property
    def length(self) -> int:
        return self.end - self.start + 1

    def overlaps(self, other: "Excerpt") -> bool:
        return self.path == other.path and self.start <= other.end and other.start <= self.end


def ranked(
    path: str, detail: Detail, question: Question, weights: dict[str, float], frames: list[Frame]
) -> list[Excerpt]:
    """Return a file's excerpts, best first.

    Matching words score up to 1. Being named, or being in a traceback, scores more.
    """
    chunks = detail.chunks(weights)
    scores = relevance.scores(chunks, weights)
    top, found = max(scores, default=0) or 1, dict[tuple[int, int], Excerpt]()
    named = relevance.named(detail.definitions, question, [f for f in frames if f.path == path])
    for chunk, score in zip(chunks, scores, strict=True):
        score *= min(1, 0.5 + (chunk.end - chunk.start) / 12)  # A one-liner seldom holds the fault.
        owner = detail.definitions[chunk.owner] if chunk.owner >= 0 else None
        if owner and _is_shown_whole(owner, chunk.start, chunk.end):
            each = Excerpt(path, owner.start, owner.end, owner.name, score / top)
        else:
            each = Excerpt(path, chunk.start, chunk.end, "", LOOSE * score / top)
        found[each.start, each.end] = max(each, found.get((each.start, each.end), each))
    for index, bonus in named.items():
        owner = detail.definitions[index]
        if _is_shown_whole(owner, 0, 0) or owner.kind == "constant":
            whole = Excerpt(path, owner.start, owner.end, owner.name)
            base = found.get((owner.start, owner.end), whole)
            found[base.start, base.end] = base._replace(score=base.score + bonus)
    matching = (each for each in found.values() if each.score)
    return sorted(matching, key=lambda each: (-each.score, each.start))


def _is_shown_whole(owner: Definition, start: int, end: int) -> bool:
    small = owner.end - owner.start < SMALL
    return small or owner.kind in ("function", "method") or (start, end) == (owner.start, owner.end)
