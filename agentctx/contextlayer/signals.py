"""What a task's words say about each file."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from math import log

from agentctx.contextlayer.analysis import EXACT, QUOTED, Detail
from agentctx.contextlayer.catalog import Catalog
from agentctx.contextlayer.index import Index
from agentctx.reading import words
from agentctx.reading.question import Frame, Question
from agentctx.reading.relevance import rarity

TERMS = 45  # Of a long task, only the terms with the most weight are used.
SUBSTANTIAL = 60  # Functions in a file, from which on more make it no likelier to need a change.

Signal = Mapping[str, float]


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


def message(question: Question, catalog: Catalog, index: Index) -> Signal:
    """Score files whose strings match output that was pasted into the task."""
    scores: defaultdict[str, float] = defaultdict(float)
    for paths in catalog.files_with((QUOTED + each for each in question.phrases), index).values():
        sources = sum(catalog.roles[each] == "source" for each in paths)
        for each in paths:
            scores[each] += 1 / (sources if catalog.roles[each] == "source" else len(paths))
    return {each: score / (1 + score) * 1.5 for each, score in scores.items()}


def best_name(detail: Detail, weights: dict[str, float]) -> float:
    """Return how much of the task the best of a file's definitions' names covers."""
    asked, best = weights.keys(), 0.0
    for owner in {each.owner for each in detail.chunks if not asked.isdisjoint(each.terms)} - {-1}:
        if not asked.isdisjoint(terms := words.terms(detail.definitions[owner].name)):
            covered = sum([weight for term, weight in weights.items() if term in terms])
            best = max(best, covered / (1 + len(set(terms)) / 10))
    return best


def substance(detail: Detail) -> float:
    """Score a file by its number of functions: logic changes more often than constants do."""
    functions = sum(each.kind in ("function", "method") for each in detail.definitions)
    return min(1.0, log(1 + functions) / log(SUBSTANTIAL))
