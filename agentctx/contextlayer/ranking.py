"""Ranks a repository's files for a task, with no model.

The index picks candidates by their text, names and paths. Their chunks are then scored, and at
last the best files pass some of their score on to related files.
"""

from collections import defaultdict
from dataclasses import dataclass
from heapq import nlargest, nsmallest

from agentctx.contextlayer import intent, mentions, related_files, signals
from agentctx.contextlayer.analysis import Detail
from agentctx.contextlayer.catalog import Catalog
from agentctx.contextlayer.index import Index
from agentctx.contextlayer.signals import Signal
from agentctx.reading import relevance, words
from agentctx.reading.question import Frame, Question

CANDIDATES = 20
TESTS, TEST_CHUNKS = 4, 4
LEADERS, MOST_RELATED = 3, 3
CLOSE = 0.4
# Each signal is 1 for about the best file. docs/guides/tasks.md describes them.
WEIGHTS = {
    "text": 1.2,
    "definition": 0.8,
    "name": 0.3,
    "defines": 0.8,
    "path": 0.3,
    "file name": 0.4,
    "mentioned": 1.6,
    "traceback": 0.6,
    "message": 0.35,
    "substance": 0.15,
    "tests": 0.25,
    "imports": 0.2,
    "commits": 0.9,
    "sessions": 0.9,
}


@dataclass(frozen=True)
class Hit:
    path: str
    score: float
    signals: dict[str, float]


@dataclass(frozen=True)
class Ranking:
    hits: list[Hit]
    weights: dict[str, float]  # Of the task's terms in this repository.
    frames: list[Frame]
    details: dict[int, Detail]  # Those that were loaded on the way, by id.
    related: list[str]  # Files that commits and sessions have often touched with the best ones.


def rank(
    question: Question, catalog: Catalog, index: Index, past: related_files.Past, count: int
) -> Ranking:
    board = _Scoreboard(catalog, question)
    frames = mentions.frames(question, catalog.layout)
    matches, weights = signals.text(question, catalog, index)
    board.add("traceback", signals.traceback(frames))
    board.add("text", board.scaled(matches))
    board.add("path", board.scaled(signals.path(question, catalog)))
    board.add("file name", signals.file_name(weights, catalog))
    board.add("defines", signals.defines(question, catalog, index))
    board.add("message", signals.message(question, catalog, index))

    candidates, tests = board.best(max(CANDIDATES, count)), board.best_tests()
    loaded = index.details(catalog.entries[path].id for path in (*candidates, *tests))
    details = {path: loaded[catalog.entries[path].id] for path in (*candidates, *tests)}
    scores = {path: relevance.scores(each.chunks, weights) for path, each in details.items()}
    title = {term: weights[term] for term in words.terms(question.title) if term in weights}
    board.add("definition", board.scaled({p: max(scores[p], default=0) for p in candidates}))
    board.add("name", board.scaled({p: signals.best_name(details[p], title) for p in candidates}))
    board.add("substance", {path: board.substance(path, details[path]) for path in candidates})

    cases = [pair for p in tests for pair in zip(scores[p], details[p].chunks, strict=True)]
    cases = sorted((case for case in cases if case[0]), key=lambda case: -case[0])[:TEST_CHUNKS]
    board.add("tests", related_files.tested_files(cases, catalog, index))
    leaders = {path: board.score(path) for path in board.best(LEADERS)}
    by_relation = related_files.relation_signals(leaders, catalog, index, past)
    for name, signal in by_relation.items():
        board.add(name, signal)
    # Such a file may share no word with the task, and still gets one of the last places.
    historic = (pair for name in past._fields for pair in by_relation[name].items())
    ties = sorted((-value, path) for path, value in historic if value >= CLOSE)
    readable = (p for _, p in ties if p in catalog.entries and catalog.entries[p].length)
    close = dict.fromkeys(path for path in readable if path not in leaders)
    related, best = list(close)[:MOST_RELATED], board.best(count)
    others = [path for path in best if path not in related][: count - len(related)]
    hits = sorted(map(board.hit, {*others, *related}), key=lambda hit: (-hit.score, hit.path))
    return Ranking(hits, weights, frames, loaded, related)


class _Scoreboard:
    """Adds the signals up, and weighs each file by how likely its role is for the task."""

    def __init__(self, catalog: Catalog, question: Question) -> None:
        self._entries, self._roles = catalog.entries, catalog.roles
        self._by_role = intent.priors(question.title)
        self._signals: dict[str, Signal] = {}
        self._sums: defaultdict[str, float] = defaultdict(float)
        self.add("mentioned", named := mentions.mentioned(question, catalog.layout))
        # A file that the task names is as likely as its role would be if the task asked for that.
        self._priors = {path: self._by_role[role] for path, role in self._roles.items()}
        for path, weight in named.items():
            if self._roles[path] != "source":
                self._priors[path] = max(self._priors[path], min(1, 3 * weight) * intent.ASKED)

    def add(self, name: str, signal: Signal) -> None:
        self._signals[name], weight, sums = signal, WEIGHTS[name], self._sums
        for path, value in signal.items():
            if value and path in self._entries:
                sums[path] += weight * value

    def scaled(self, signal: Signal) -> Signal:
        """Return the signal as a share of the best among files of a likely role.

        Docs would otherwise set the scale, as they match prose best of all.
        """
        roles, priors = self._roles, {role: min(1, p) for role, p in self._by_role.items()}
        best = max([value * priors[roles[path]] for path, value in signal.items()], default=0)
        cap = 1.25 * best
        return {p: (v if v < cap else cap) / best for p, v in signal.items()} if best else {}

    def substance(self, path: str, detail: Detail) -> float:
        return signals.substance(detail) if self._roles[path] in ("source", "test") else 0.5

    def score(self, path: str) -> float:
        return self._sums[path] * self._priors[path]

    def best(self, count: int) -> list[str]:
        scores = [total * self._priors[path] for path, total in self._sums.items()]
        least = min(nlargest(count, scores), default=0)
        leading = [(-s, path) for s, path in zip(scores, self._sums, strict=True) if s >= least]
        return [path for _, path in sorted(leading)[:count]]

    def best_tests(self) -> list[str]:
        tests = [(-total, p) for p, total in self._sums.items() if self._roles[p] == "test"]
        return [path for _, path in nsmallest(TESTS, tests)]

    def hit(self, path: str) -> Hit:
        parts = {name: WEIGHTS[name] * each.get(path, 0) for name, each in self._signals.items()}
        shown = {name: round(part, 2) for name, part in parts.items() if part >= 0.01}
        return Hit(path, self.score(path), shown)
