"""A task's brief: the notes that apply, the best files, and whole definitions, within a budget."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from agentctx.contextlayer import (
    activity,
    applicability,
    catalog,
    excerpts,
    notes,
    ranking,
    worktree,
)
from agentctx.contextlayer.analysis import Detail, analyse
from agentctx.contextlayer.catalog import Catalog
from agentctx.contextlayer.entries import Note
from agentctx.contextlayer.excerpts import WEAK, Excerpt
from agentctx.contextlayer.index import Index
from agentctx.contextlayer.quoting import quoted
from agentctx.contextlayer.ranking import Hit
from agentctx.contextlayer.task_files import heading
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import tokens
from agentctx.core.errors import AgentctxError
from agentctx.core.formats import plural, shorten
from agentctx.core.git.repository import Repository
from agentctx.core.text import shown
from agentctx.core.text_files import lines_of, text_of
from agentctx.reading import question

RANKED = 10
FILL = 0.9  # Of the budget. The estimate can be a tenth too low.
NOTES = 0.45  # Of the budget, at most.
NAMED = 2.0  # From this score on, the task has named a definition beyond doubt.
SHORT = 80  # Lines. A file of no more that the task names is quoted whole.
DECAY = 0.85  # What each further definition from one file counts for, beside the one before.
MOST_TRIED = 24  # Definitions.
NOTABLE = 0.05  # A signal of less is not given as the reason for a guess.
_SIGNS = {
    "uncommitted": "uncommitted changes",
    "branch": "changed on this branch",
    "recent sessions": "in recent sessions",
    "recent commits": "in recent commits",
}


# Gets paths with what each defines, and returns them in a better order, if it can.
Reorder = Callable[[dict[str, str]], list[str] | None]


class Source(NamedTuple):
    lines: list[str]
    detail: Detail


@dataclass
class Brief:
    hits: list[Hit]
    is_guess: bool
    notes: list[Note] = field(default_factory=list)
    excerpts: list[Excerpt] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)

    @property
    def body(self) -> str:
        return "\n\n".join(self.sections)


def make(
    workspace: Workspace,
    task: str,
    past: activity.Past,
    warnings: list[str],
    reorder: Reorder | None = None,
) -> Brief:
    asked, limits = question.parse(task), workspace.settings.task

    def gather(known: Catalog, index: Index) -> tuple[ranking.Ranking, dict[str, Source]]:
        ranked = ranking.rank(asked, known, index, past, max(RANKED, min(limits.max_files, 100)))
        if ranked.is_guess:
            return ranked, {}
        if reorder and workspace.repository:
            ranked.hits[:] = _reordered(ranked.hits, workspace.repository, known, index, reorder)
        strong = [h.path for h in ranked.hits if h.score >= WEAK * ranked.by_words]
        return ranked, _sources(strong[: limits.max_files], known, index, ranked.details)

    ranked, sources = catalog.consult(workspace, gather)
    by_file = {
        path: excerpts.ranked(path, source.detail, asked, ranked.weights, ranked.frames)
        for path, source in sources.items()
    }
    brief = Brief(ranked.hits[:RANKED], ranked.is_guess)
    room = _Budget(workspace.settings.budgets.task * FILL - tokens.estimate(heading(task)))
    symbols = {each.name for found in by_file.values() for each in found[:3] if each.name}
    guessed = ranked.hits[: limits.max_files] if ranked.is_guess else []
    at_work = [hit.path for hit in guessed if hit.signals.keys() & activity.UNDER_WAY]
    subject = applicability.Subject(asked, [*sources, *at_work], symbols)
    warnings = list(warnings)
    listing = room.take(_listing(by_file, ranked) if by_file else _guess(guessed), room.left * 0.5)
    applying = _notes(brief, workspace, subject, room, warnings)
    cautions = room.take([f"Warning: {shown(each)}" for each in warnings], room.left * 0.3)
    brief.sections = ["\n".join(part) for part in (cautions, applying, listing) if part]
    if sources:
        shares = {hit.path: hit.score / ranked.hits[0].score for hit in ranked.hits}
        scored = [
            each._replace(score=each.score * shares[path] * DECAY**place)
            for path, found in by_file.items()
            for place, each in enumerate(found[:MOST_TRIED])
        ]
        for hit in ranked.hits[:2]:
            length = len(sources[hit.path].lines) if hit.path in sources else 0
            if hit.signals.get("mentioned", 0) > 1 and 0 < length <= SHORT:
                scored.append(Excerpt(hit.path, 1, length, "", 2 * NAMED * shares[hit.path]))
        _quote(brief, sorted(scored, key=lambda each: -each.score), sources, room, limits.max_lines)
    return brief


class _Budget:
    def __init__(self, tokens: float) -> None:
        self.left = tokens

    def fits(self, text: str) -> bool:
        """Return whether the text fits, and if so, subtract its tokens."""
        if len(text) > 40 * self.left or (needed := tokens.estimate(text) + 1) > self.left:
            return False
        self.left -= needed
        return True

    def take(self, lines: list[str], most: float) -> list[str]:
        part = _Budget(most)
        taken = list(filter(part.fits, lines))
        self.left -= most - part.left
        return taken


def _reordered(
    hits: list[Hit], repository: Repository, known: Catalog, index: Index, reorder: Reorder
) -> list[Hit]:
    """Return the hits in the model's order.

    The model is told only of committed files. Other files, and the scores, keep their places.
    """
    committed, entries = repository.files(repository.head()), known.entries
    offered = {hit.path: hit for hit in hits if hit.path in committed}
    names = index.symbols(entries[path].id for path in offered)
    defined = {p: names[entries[p].id] if entries[p].blob == committed[p] else "" for p in offered}
    order = iter(dict.fromkeys([*((reorder(defined) if defined else None) or ()), *offered]))
    return [replace(offered[next(order)], score=h.score) if h.path in offered else h for h in hits]


def _sources(
    paths: list[str], known: Catalog, index: Index, loaded: dict[int, Detail]
) -> dict[str, Source]:
    """Return each file's lines and outline as on disk, which can differ from git's blob."""
    details = loaded | index.details({known.entries[path].id for path in paths} - loaded.keys())
    found = {}
    for path in paths:
        entry, data = known.entries[path], worktree.read(known.root, path)
        detail = details[entry.id]
        if data is None or worktree.blob_id(data) != entry.blob:
            detail = analyse(data, known.layout.formats[path]).detail or Detail()
        found[path] = Source(lines_of(text_of(data or b"")) if detail.spans else [], detail)
    return found


def _listing(by_file: dict[str, list[Excerpt]], ranked: ranking.Ranking) -> list[str]:
    lines = ["## Relevant Files"]
    for path, found in by_file.items():
        named = [f"{shorten(e.name, 60)} {e.start}-{e.end}" for e in found if e.name][:3]
        lines.append(shown(f"- {path}: {', '.join(named)}" if named else f"- {path}"))
    if related := [path for path in ranked.related if path not in by_file]:
        lines.append(shown(f"Often changed or read with these: {', '.join(related)}"))
    return lines


def _guess(hits: list[Hit]) -> list[str]:
    """Return the lines that stand in for code when the task does not say where its code is."""
    remedy = "Name a symbol, a file or an error message."
    if not hits:
        return [f"No file matches these words. {remedy}"]
    lines = ["## Only a guess", f"The task does not say where its code is. {remedy}"]
    for hit in hits:
        signs = [text for name, text in _SIGNS.items() if hit.signals.get(name, 0) >= NOTABLE]
        lines.append(shown(f"- {hit.path}: {', '.join(signs[:2]) or 'a weak match'}"))
    return lines


def _notes(
    brief: Brief,
    workspace: Workspace,
    subject: applicability.Subject,
    room: _Budget,
    warnings: list[str],
) -> list[str]:
    written = []
    for kind in notes.KINDS:
        try:
            written += notes.read(workspace, kind)
        except AgentctxError as error:
            warnings.append(str(error))
    if not (applying := applicability.applying(written, subject)):
        return []
    lines = list(map(applicability.as_line, applying))
    title, rest = "## Decisions and gotchas", f"- {{}} in {workspace.folder}/ may apply."
    room.left -= tokens.estimate(title + rest) + 5
    taken = room.take(lines, room.left * NOTES)
    brief.notes = [note for note, line in zip(applying, lines, strict=True) if line in taken]
    if left := len(lines) - len(taken):
        taken.append(rest.format(plural(left, "more note")))
    return [title, *taken]


def _quote(
    brief: Brief, best: list[Excerpt], sources: dict[str, Source], room: _Budget, max_lines: int
) -> None:
    """Add the best excerpts to the brief. A definition is shown whole or not at all."""
    for each in best[:MOST_TRIED]:
        others = [other for other in brief.excerpts if other.path == each.path]
        # After a definition that the task names, only close rivals are worth their tokens.
        if each.score < WEAK * min(NAMED, best[0].score) or any(map(each.overlaps, others)):
            continue
        text = quoted(each, sources[each.path].lines)
        if sum(e.length for e in (each, *others)) <= max_lines and room.fits(text):
            brief.excerpts.append(each)
            brief.sections.append(text)
        elif each is best[0] or each.score >= NAMED:
            brief.sections += room.take([shown(f"Too long to quote; read {each}")], room.left)
