"""Chooses the passages of a text that are worth quoting. It never rewords one."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentctx.router.anchors import Anchor
from agentctx.router.blocks import ContextBlock

LONGEST = 240  # Characters of one passage.
EDGE = 3  # Passages from each end.
ALIKE = 3  # Passages that differ only in their digits.
MOST_OF_OUTPUT = 1500  # Characters.
GAP = "[…]"

_RULE = re.compile(
    r"\b(?:must|never|always|only|not|no|shall|should|cannot|avoid|require[sd]|forbid\w*|unless"
    r"|decided|decision|agreed|constraint|important|todo|pending|next step|prefer\w*|wants?)\b"
    r"|n['\u2019]t\b",
    re.I,
)
_ERROR = re.compile(
    r"(?i:\b(?:fail(?:ed|ure)|fatal|panic\w*|traceback)\b|\berror(?::|\[| [a-z]+\d))"
    r"|ERROR|ERR!|FAIL|\wError:|\wException\b|\bnot ok\b"
)
_LINE = re.compile(r"\S[^\n]*")
# A line, with those that go on with its sentence, and with the list that it introduces.
_STATEMENT = re.compile(
    r"\S[^\n]*(?:(?<![.!?])\n[ \t]*[a-z][^\n]*){0,5}"
    r"(?:(?<=:)\n?(?:\n[ \t]*(?:[-*+•]|\d+[.)]) [^\n]*)+)?"
)
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])[ \t]+")
_NARRATION = re.compile(r"(?:The|A|An|This|That|These|It|There|They)\b")


class Extract(NamedTuple):
    text: str
    quoted: set[str]  # The exact values that stand whole in the text.


def extract(block: ContextBlock, anchors: Sequence[Anchor], ratio: float) -> Extract:
    """Return the passages worth quoting.

    What may be a rule is kept, whatever the budget. A tool's output sets no rules.
    """
    text, starts = block.content, [anchor.start for anchor in anchors]
    spans = list(_passages(text, _LINE if block.is_output else _STATEMENT))
    budget = min(ratio * len(text), MOST_OF_OUTPUT if block.is_output else len(text))
    kept: dict[int, int] = {}  # Where each chosen passage is cut.
    seen, shapes = set[str](), Counter[str]()
    for index, whole in _candidates(block, spans):
        start, end = spans[index]
        if not whole and end - start > LONGEST:
            end = _cut(start + LONGEST, anchors, starts)
        passage = text[start:end]
        shape = re.sub(r"\d+", "0", passage)
        repeats = shapes[shape] >= ALIKE and not (whole and _RULE.search(passage))
        if not (index in kept or passage in seen or repeats) and (whole or end - start <= budget):
            kept[index] = end
            seen.add(passage)
            shapes[shape] += 1
            budget -= end - start
    lines, quoted, expected = [], set[str](), 0
    for index, end in sorted(kept.items()):
        start, full = spans[index]
        if index != expected:
            lines.append(GAP)
        lines.append(text[start:end] + GAP if end < full else text[start:end])
        inside = anchors[bisect_left(starts, start) : bisect_left(starts, end)]
        quoted.update(anchor.value for anchor in inside if anchor.end <= end)
        expected = index + 1
    if expected < len(spans):
        lines.append(GAP)
    return Extract("\n".join(lines), quoted)


def _passages(text: str, unit: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """Yield each passage's span. Long ones are divided into sentences, unless they are lists."""
    for found in unit.finditer(text):
        start, end = found.span()
        divided = end - start > LONGEST and ":\n" not in found[0]
        for stop in _SENTENCE_END.finditer(text, start, end) if divided else ():
            yield start, stop.start()
            start = stop.end()
        if start < end:
            yield start, end


def _candidates(block: ContextBlock, spans: list[tuple[int, int]]) -> Iterator[tuple[int, bool]]:
    """Yield passages' indexes, most needed first, each with whether it must be kept whole."""
    text, indexes = block.content, range(len(spans))
    for index, (start, end) in enumerate(() if block.is_output else spans):
        passage = text[start:end]
        if _RULE.search(passage) or (block.role == "user" and not _only_narrates(passage)):
            yield index, True
    yield from ((index, False) for index in (*indexes[:1], *indexes[-1:]))
    yield from ((index, False) for index in indexes if _ERROR.search(text, *spans[index]))
    yield from ((index, False) for index in (*indexes[:EDGE], *indexes[-EDGE:]))


def _only_narrates(passage: str) -> bool:
    """Return whether a passage is plain narration.

    A user's rule can have any wording and language, so everything else is taken for a rule.
    """
    return "\n" not in passage and all(map(_NARRATION.match, _SENTENCE_END.split(passage)))


def _cut(at: int, anchors: Sequence[Anchor], starts: list[int]) -> int:
    """Return where to cut without splitting a value, half of which would pass for another."""
    before = bisect_left(starts, at) - 1
    return anchors[before].start if before >= 0 and anchors[before].end > at else at
