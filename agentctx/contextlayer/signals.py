"""What a task's words say about each file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice
from math import log, sqrt

from agentctx.contextlayer.analysis import EXACT, QUOTED, Detail
from agentctx.contextlayer.catalog import Catalog
from agentctx.contextlayer.index import Index
from agentctx.reading import words
from agentctx.reading.chunks import Chunk
from agentctx.reading.question import Frame, Question
from agentctx.reading.relevance import rarity

TERMS = 45  # Of a long task, only the terms with the most weight are used.
SUBSTANTIAL = 60  # Functions in a file, from which on more make it no likelier to need a change.

Signal = Mapping[str, float]
Phrases = dict[str, Signal]  # The files that have each phrase, and which share of it is theirs.


def text(question: Question, catalog: Catalog, index: Index) -> tuple[Signal, dict[str, float]]:
    """Return BM25 scores over whole files, and the weights of the terms that were used."""
    postings, damping, weights = index.postings(question.terms), catalog.damping, {}
    for term, pairs in postings.items():
        if having := sum(map(damping.__contains__, pairs[::2])):
            weights[term] = question.terms[term] * rarity(having, len(damping))
    weights = dict(sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:TERMS])
    scores = dict.fromkeys(damping, 0.0)
    for term, weight in weights.items():
        numbers = iter(postings[term])
        for id, count in zip(numbers, numbers, strict=True):
            if id in damping:
                scores[id] += weight * count / (count + damping[id])
    return {path: s for path, entry in catalog.entries.items() if (s := scores[entry.id])}, weights


def path(question: Question, catalog: Catalog) -> Signal:
    scores: defaultdict[str, float] = defaultdict(float)
    for share, files in zip((0.5, 1.0), catalog.layout.terms, strict=True):
        for term, weight in question.terms.items():
            paths = files.get(term, ())
            worth = share * weight * rarity(len(paths), len(catalog.layout.formats))
            for each in paths:
                scores[each] += worth
    return scores


def file_name(weights: dict[str, float], catalog: Catalog) -> Signal:
    """Score files that are named after the task's weightiest words."""
    scores: dict[str, float] = {}
    top = max(weights.values(), default=1)
    for term, weight in weights.items():
        for each in catalog.layout.terms[1].get(term, ()):
            parts = words.terms(each.rpartition("/")[2].rpartition(".")[0]) or [term]
            share = 1 if parts[-1] == term else 1 / len(parts)
            scores[each] = max(scores.get(each, 0), share * weight / top)
    for term in (term for term in islice(weights, 15) if len(term) > 3):
        for stem in [stem for stem in catalog.layout.compounds if term in stem]:
            is_at_an_end = stem.startswith(term) or stem.rstrip("s").endswith(term)
            if len(stem) - len(term) > 3 and is_at_an_end:
                for each in catalog.layout.compounds[stem]:
                    scores[each] = max(scores.get(each, 0), weights[term] / top / 2)
    return scores


def defines(question: Question, catalog: Catalog, index: Index) -> Signal:
    """Score files that define the task's names. A name counts less the more files define it."""
    scores: defaultdict[str, float] = defaultdict(float)
    for term, paths in catalog.files_with((EXACT + n for n in question.names), index).items():
        for each in paths:
            scores[each] += question.names[term.removeprefix(EXACT)] / len(paths)
    return {each: 1.5 * score / (1 + score) for each, score in scores.items()}


def traceback(frames: list[Frame]) -> Signal:
    paths = dict.fromkeys(frame.path for frame in frames)
    return {each: 1 / (1 + depth / 2) for depth, each in enumerate(paths)}


def shared_phrases(question: Question, catalog: Catalog, index: Index) -> list[Phrases]:
    """Return, for each line of the task, its phrases that stand in some file's strings."""
    wanted = {QUOTED + phrase for line in question.phrases for phrase in line}
    shares = {}
    for term, paths in catalog.files_with(wanted, index).items():
        sources = {each for each in paths if catalog.roles[each] == "source"}
        shares[term.removeprefix(QUOTED)] = {
            each: 1 / len(sources if each in sources else paths) for each in paths
        }
    return [
        {each: shares[each] for each in sorted(line & shares.keys())} for line in question.phrases
    ]


def message(lines: list[Phrases]) -> Signal:
    """Score files whose strings share phrases with the task."""
    scores = _added({phrase: files for line in lines for phrase, files in line.items()}.values())
    return {each: score / (1 + score) * 1.5 for each, score in scores.items()}


def pasted(lines: list[Phrases]) -> Signal:
    """Score files with more of one line than chance gives: five of its words in a row, or pieces.

    The more other lines the task has, the less this one settles it.
    """
    best: dict[str, float] = {}
    for line in lines:
        triples = _added(files for phrase, files in line.items() if phrase.count(" ") == 2)
        for each, count in _added(line.values()).items():
            count = (count + triples.get(each, 0)) / 2  # A pair counts half.
            best[each] = max(best.get(each, 0), min(1, count / 2 - 1))
    return {each: value / sqrt(len(lines)) for each, value in best.items()}


def _added(parts: Iterable[Signal]) -> Signal:
    sums: defaultdict[str, float] = defaultdict(float)
    for part in parts:
        for each, value in part.items():
            sums[each] += value
    return sums


def clue(
    question: Question, weights: dict[str, float], path: str, detail: Detail, catalog: Catalog
) -> float:
    """Return how many of the task's telling words meet in one definition of a file.

    A word counts 1 in the file's name. Elsewhere it counts by its rarity, and only half outside the
    definition's name, since comments have the words of any conversation.
    """
    rarest, named = rarity(1, len(catalog.damping)), words.terms(path.rpartition("/")[2])
    worth = {t: weights[t] / question.terms[t] / rarest for t in question.subject & weights.keys()}
    in_name = {term for term in worth if term in named}
    best = 0.0
    for chunk in detail.chunks(worth):
        if shared := chunk.terms.keys() & worth.keys() - in_name:
            own = words.terms(detail.definitions[chunk.owner].name) if chunk.owner >= 0 else []
            best = max(best, sum(worth[term] / (1 if term in own else 2) for term in shared))
    return len(in_name) + best


def best_name(detail: Detail, chunks: list[Chunk], weights: dict[str, float]) -> float:
    """Return how much of the task the best of a file's definitions' names covers."""
    asked, best = weights.keys(), 0.0
    for owner in {each.owner for each in chunks if not asked.isdisjoint(each.terms)} - {-1}:
        if not asked.isdisjoint(terms := words.terms(detail.definitions[owner].name)):
            covered = sum([weight for term, weight in weights.items() if term in terms])
            best = max(best, covered / (1 + len(set(terms)) / 10))
    return best


def substance(detail: Detail) -> float:
    """Score a file by its number of functions: logic changes more often than constants do."""
    functions = sum(each.kind in ("function", "method") for each in detail.definitions)
    return min(1.0, log(1 + functions) / log(SUBSTANTIAL))
