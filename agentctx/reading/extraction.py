"""The `extract` strategy: the definitions, sections or keys that answer a question."""

import re
from collections.abc import Iterator
from itertools import pairwise

from agentctx.reading import pages, relevance, streams, words
from agentctx.reading.document import Document
from agentctx.reading.pages import Page
from agentctx.reading.question import Question
from agentctx.reading.structure import Definition

# What a part gains, where its own words give it at most 1.
NAME = 0.5  # If its name, or one around it, has the words of the question.
SIBLING = 0.3  # If another part of the same definition matches.
LITERAL = 1.0  # If it has the whole question, as it is written.
NUMBER = 3.0  # Shared among the parts that have one of its numbers.
LENGTH_PENALTY = 0.15  # How much a part's length counts against it, as an exponent.
WEAK = 0.2  # A part that scores less than this share of the best is left out.
LONGEST_LITERAL = 40  # Characters. A question of no more is also looked for as it is written.
SIGNATURE = 3  # Lines of an enclosing definition that are shown, at most.
MENTIONED = 6  # Definitions that are named among what was left out.


def extract(
    document: Document, question: Question, path: str, budget: int, most: int
) -> tuple[Page, list[Definition]]:
    """Return the picked lines, and the best definitions left out. Both are empty on no match.

    What the question names is shown whole, even past the budget, up to `most` characters.
    """
    parts, definitions = document.parts, document.outline.definitions
    frames = [frame for frame in question.frames if _same_file(frame.path, path)]
    named = relevance.named(definitions, question, frames)
    scores = _scores(document, question, named)
    if not (best := max(scores, default=0)):
        return {}, []
    picker = _Picker(document, question)
    for index in sorted(named, key=lambda index: -named[index]):
        each = definitions[index]
        is_large = document.size(each.start, each.end) > budget / 2
        is_large_class = is_large and each.kind in ("class", "module")
        if named[index] >= 1 and not is_large_class:
            picker.take(each.start, each.end, index, budget if picker.page else most)
    sizes = [document.size(part.start, part.end) for part in parts]
    worth = [score / size**LENGTH_PENALTY for score, size in zip(scores, sizes, strict=True)]
    missed = []
    for index in sorted(range(len(parts)), key=lambda index: -worth[index]):
        part, room = parts[index], budget if picker.page else most
        wanted = scores[index] >= WEAK * best
        taken = wanted and picker.take(part.start, part.end, part.owner, room)
        if not taken and scores[index] and part.owner >= 0:
            missed.append(part.owner)
    picker.close_gaps()
    holders = {each.parent for each in definitions if each.kind != "constant"}
    rest = [definitions[index] for index in dict.fromkeys(missed) if index not in holders]
    return picker.page, rest[:MENTIONED]


def _same_file(theirs: str, ours: str) -> bool:
    return all(
        a == b for a, b in zip(theirs.split("/")[:-3:-1], ours.split("/")[::-1], strict=False)
    )


def _scores(document: Document, question: Question, named: dict[int, float]) -> list[float]:
    parts, definitions, having = document.parts, document.outline.definitions, document.frequencies
    weights = {
        term: weight * relevance.rarity(having[term], len(parts))
        for term, weight in question.terms.items()
        if term in having
    }
    own = _shares(relevance.scores(parts, weights))
    title = {term: weights[term] for term in words.terms(question.title) if term in weights}
    covered = _shares([sum(title[t] for t in title if t in terms) for terms in document.name_terms])
    literal = question.title.lower() if len(question.title) <= LONGEST_LITERAL else ""
    strongest: dict[int, float] = {}  # Of each definition's parts, and those of what it holds.
    for part, score in zip(parts, own, strict=True):
        for index in _with_ancestors(part.owner, definitions):
            strongest[index] = max(strongest.get(index, 0), score)

    scores = []
    for part, score in zip(parts, own, strict=True):
        for depth, index in enumerate(_with_ancestors(part.owner, definitions)):
            gain = named.get(index, 0) + NAME * covered[index] + SIBLING * strongest[index]
            score += gain / 2**depth
        if literal and literal in "\n".join(document.lines[part.start - 1 : part.end]).lower():
            score += LITERAL
        scores.append(score)
    for number in question.numbers:
        has = re.compile(rf"(?<![\d.]){re.escape(number)}(?!\.?\d)").search
        texts = (document.lines[part.start - 1 : part.end] for part in parts)
        found = [index for index, lines in enumerate(texts) if any(map(has, lines))]
        for index in found:
            scores[index] += NUMBER / len(found) ** 0.5
    return scores


def _shares(values: list[float]) -> list[float]:
    top = max(values, default=0) or 1
    return [value / top for value in values]


def _with_ancestors(index: int, definitions: list[Definition]) -> Iterator[int]:
    while index >= 0:
        yield index
        index = definitions[index].parent


class _Picker:
    """Takes lines together with the signatures that enclose them and the imports that they use."""

    def __init__(self, document: Document, question: Question) -> None:
        self._document, self._question, self._used = document, question, 0
        self.page: Page = {}
        self._imports = {name: each for each in document.outline.imports for name in each.binds}

    def take(self, start: int, end: int, owner: int, budget: int) -> bool:
        document, lines = self._document, self._document.lines
        if all(number in self.page for number in (start, end)):
            return True
        if self._used + min(document.size(start, end), (end - start + 1) * pages.WIDEST) > budget:
            return False
        wanted = set(range(start, end + 1))
        definitions = document.outline.definitions
        for each in (definitions[index] for index in _with_ancestors(owner, definitions)):
            wanted.update(range(each.line, min(each.head + 1, each.line + SIGNATURE)))
        text = "\n".join(lines[n - 1] for n in wanted) if self._imports else ""
        used = set(words.identifiers(text))
        for name in used & self._imports.keys():
            statement = range(self._imports[name].start, self._imports[name].end + 1)
            # Of a long list of names, only the lines that are needed.
            wanted.update(
                statement[:1], statement[-1:], (n for n in statement if name in lines[n - 1])
            )
        new = {n: self._narrowed(lines[n - 1]) for n in wanted if n not in self.page}
        headers = sum(a - 1 not in self.page and b + 1 not in self.page for a, b in pages.runs(new))
        cost = sum(map(len, new.values())) + len(new) + headers * pages.HEADER
        if fits := self._used + cost <= budget:
            self.page |= new
            self._used += cost
        return fits

    def _narrowed(self, line: str) -> str:
        """Return the line, cut around its best match if it is very long."""
        if len(line) <= pages.WIDEST:
            return line
        needles, lowered = streams.needles_of(self._question), line.lower()
        places = (lowered.find(each) for each in sorted(needles, key=lambda n: -needles[n]))
        return pages.narrowed(line, next((place for place in places if place >= 0), 0))

    def close_gaps(self) -> None:
        runs = pages.runs(self.page)
        for (_, before), (after, _) in pairwise(runs):
            if after - before < 5 and not "".join(self._document.lines[before : after - 1]).strip():
                self.page |= {n: self._document.lines[n - 1] for n in range(before + 1, after)}
