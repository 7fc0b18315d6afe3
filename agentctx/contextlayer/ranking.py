"""Ranks a repository's files for a task, with no model.

The index picks candidates by their text, names and paths. Their chunks are then scored, and the
best files pass some of their score on to related files. At last the files that are being worked on
gain, and the more so the less the task's words say.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from heapq import nlargest, nsmallest

from agentctx.contextlayer import activity, intent, mentions, related_files, signals
from agentctx.contextlayer.analysis import Detail
from agentctx.contextlayer.catalog import Catalog
from agentctx.contextlayer.index import Index
from agentctx.contextlayer.signals import Signal
from agentctx.core.memo import Memo
from agentctx.reading import relevance, words
from agentctx.reading.kinds import Role
from agentctx.reading.question import Frame, Question

CANDIDATES = 20
TESTS, TEST_CHUNKS = 4, 4
LEADERS, MOST_RELATED = 3, 3
CLOSE = 0.4
TELLING = 5  # The best files, among which the task's words are judged.
GUESS = 0.35  # With less of a clue than this, the ranking is a guess.
AT_WORK = 1.0  # The share of its score that the file being worked on gains, if nothing is named.
NO_CLUE = 6.0  # What it gains besides if the words say nothing: more than they can give by chance.
# Each signal is 1 for about the best file. docs/guides/tasks.md describes them.
WEIGHTS = {
    "text": 1.2,
    "definition": 0.8,
    "name": 0.3,
    "defines": 0.8,
    "path": 0.3,
    "file name": 0.4,
    "mentioned": 1.6,
    "traceback": 1.0,
    "message": 0.35,
    "pasted": 2.0,
    "substance": 0.15,
    "tests": 0.5,
    "imports": 0.2,
    "commits": 0.9,
    "sessions": 0.9,
}

_known_priors: Memo[dict[str, float]] = Memo(4)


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
    by_words: float  # The best score before the files at work gained.
    is_guess: bool


def rank(
    question: Question, catalog: Catalog, index: Index, past: activity.Past, count: int
) -> Ranking:
    board = _Scoreboard(catalog, question)
    frames = mentions.frames(question, catalog.layout)
    matches, weights = signals.text(question, catalog, index)
    board.add("traceback", signals.traceback(frames))
    board.add("text", board.scaled(matches))
    board.add("path", board.scaled(signals.path(question, catalog)))
    board.add("file name", signals.file_name(weights, catalog))
    board.add("defines", signals.defines(question, catalog, index))
    lines = signals.shared_phrases(question, catalog, index)
    board.add("message", signals.message(lines))
    board.add("pasted", signals.pasted(lines))

    named = board.named()
    share = AT_WORK / (1 + named / 3)
    at_work = activity.signals(past, catalog, board.priors)
    candidates, tests = board.best(max(CANDIDATES, count), at_work, share), board.best_tests()
    loaded = index.details(catalog.entries[path].id for path in (*candidates, *tests))
    details = {path: loaded[catalog.entries[path].id] for path in (*candidates, *tests)}
    chunks = {path: each.chunks(weights) for path, each in details.items()}
    scores = {path: relevance.scores(each, weights) for path, each in chunks.items()}
    title = {term: weights[term] for term in words.terms(question.title) if term in weights}
    board.add("definition", board.scaled({p: max(scores[p], default=0) for p in candidates}))
    names = {path: signals.best_name(details[path], chunks[path], title) for path in candidates}
    board.add("name", board.scaled(names))
    board.add("substance", {path: board.substance(path, details[path]) for path in candidates})

    told = {
        p: signals.clue(question, weights, p, details[p], catalog) for p in candidates[:TELLING]
    }
    is_search = len(question.terms) == 1 and not question.subject.isdisjoint(weights)
    clue = named + (1 if is_search else board.likeliest(told))

    matching = [(*pair, p) for p in tests for pair in zip(scores[p], chunks[p], strict=True)]
    best_cases = nlargest(TEST_CHUNKS, matching, key=lambda case: case[0])
    cases = [(score, details[path].terms_of(chunk)) for score, chunk, path in best_cases]
    board.add("tests", related_files.tested_files(cases, catalog, index))
    leaders = {path: board.score(path) for path in board.best(LEADERS)}
    by_relation = related_files.relation_signals(leaders, catalog, index, past)
    for name, signal in by_relation.items():
        board.add(name, signal)
    by_words = max(map(board.score, leaders), default=0)
    board.favour(at_work, share, clue)
    # Such a file may share no word with the task, and still gets one of the last places.
    historic = (pair for name in ("commits", "sessions") for pair in by_relation[name].items())
    ties = sorted((-value, path) for path, value in historic if value >= CLOSE)
    known = (path for _, path in ties if path in catalog.entries and board.priors[path])
    readable = (path for path in known if catalog.entries[path].length)
    close = dict.fromkeys(path for path in readable if path not in leaders)
    related, best = [] if clue < GUESS else list(close)[:MOST_RELATED], board.best(count)
    others = [path for path in best if path not in related][: count - len(related)]
    hits = sorted(map(board.hit, {*others, *related}), key=lambda hit: (-hit.score, hit.path))
    return Ranking(hits, weights, frames, loaded, related, by_words, clue < GUESS)


def _priors(catalog: Catalog, by_role: dict[Role, float]) -> dict[str, float]:
    """Return how likely each file is by its role. Most tasks weigh the roles alike."""

    def make() -> dict[str, float]:
        priors = {path: by_role[role] for path, role in catalog.roles.items()}
        return priors | dict.fromkeys(catalog.built, 0)

    return _known_priors.get((catalog.root, *by_role.values()), make, catalog.entries)


class _Scoreboard:
    """Adds the signals up, and weighs each file by how likely its role is for the task."""

    def __init__(self, catalog: Catalog, question: Question) -> None:
        self._entries, self._roles = catalog.entries, catalog.roles
        self._by_role = intent.priors(question.title)
        self._signals: dict[str, Signal] = {}
        self._sums: defaultdict[str, float] = defaultdict(float)
        self.add("mentioned", named := mentions.mentioned(question, catalog.layout))
        self.priors = dict(_priors(catalog, self._by_role))
        # A file that the task names is as likely as its role would be if the task asked for that.
        for path, weight in named.items():
            if self._roles[path] != "source":
                self.priors[path] = max(self.priors[path], min(1, 2 * weight) * intent.ASKED)

    def add(self, name: str, signal: Signal) -> None:
        self._signals[name], weight, sums = signal, WEIGHTS.get(name, 1), self._sums
        for path, value in signal.items():
            if value and path in self._entries:
                sums[path] += weight * value

    def favour(self, at_work: Mapping[str, Signal], share: float, clue: float) -> None:
        """Raise the files that are being worked on by a share of their scores.

        With little clue they gain even if no word matches. In a guess the files of the change under
        way come first, whatever their roles.
        """
        before, besides = dict(self._sums), NO_CLUE * max(0, 1 - clue) ** 2
        for name, signal in at_work.items():
            gains = {p: value * (share * before.get(p, 0) + besides) for p, value in signal.items()}
            if clue < GUESS and name in activity.UNDER_WAY:
                own = (p for p in signal if self._roles[p] != "foreign" and self.priors[p])
                gains |= {path: gains[path] + NO_CLUE / self.priors[path] for path in own}
            self.add(name, gains)

    def named(self) -> float:
        """Return how much of a clue the task's paths, code names and pasted messages are."""
        best = {name: max(each.values(), default=0) for name, each in self._signals.items()}
        beyond_chance = max(0, best["defines"] - 0.5) + max(0, best["message"] - 0.75)
        return 3 * (best["mentioned"] + best["pasted"]) + best["traceback"] + 2 * beyond_chance

    def likeliest(self, signal: Signal) -> float:
        """Return the highest value, where a file counts for less if others have likelier roles."""
        usual = min(1, max(self.priors.values(), default=1))
        return max((v * min(1, self.priors[p] / usual) for p, v in signal.items()), default=0)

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
        return self._sums[path] * self.priors[path]

    def best(self, count: int, at_work: Mapping[str, Signal] = {}, share: float = 0) -> list[str]:
        """Return the best files, as they will stand once those at work have gained their share."""
        scores = {path: total * self.priors[path] for path, total in self._sums.items()}
        for signal in at_work.values():
            for path in signal.keys() & scores.keys():
                scores[path] += share * signal[path] * self.score(path)
        least = min(nlargest(count, scores.values()), default=0)
        leading = [(-score, path) for path, score in scores.items() if score >= least and score]
        return [path for _, path in sorted(leading)[:count]]

    def best_tests(self) -> list[str]:
        tests = [(-total, p) for p, total in self._sums.items() if self._roles[p] == "test"]
        return [path for _, path in nsmallest(TESTS, tests)]

    def hit(self, path: str) -> Hit:
        parts = {
            name: WEIGHTS.get(name, 1) * each.get(path, 0) for name, each in self._signals.items()
        }
        shown = {name: round(part, 2) for name, part in parts.items() if part >= 0.01}
        return Hit(path, self.score(path), shown)
