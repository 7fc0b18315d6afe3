"""Gotchas learned from sessions. They reach the repository, and so agents, only once approved."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agentctx.api import notes as api
from agentctx.api.context import InRepo
from agentctx.api.notes import LearnedGotcha
from agentctx.audit import corrections
from agentctx.audit.corrections import Correction
from agentctx.audit.lessons import find_lessons
from agentctx.contextlayer import notes, verdicts
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.errors import UsageError
from agentctx.core.files import write_atomically
from agentctx.core.projects import storable
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts, decisions
from agentctx.store import queries, timelines
from agentctx.store.database import fact, snapshot


def lessons(context: Context, repo: str | None = None) -> list[LearnedGotcha]:
    """Read new transcripts, and return the pending lessons, the most expensive first."""
    workspace = checkouts.workspace(context, repo)
    context.catch_up()
    return pending(context, workspace)


def pending(context: Context, workspace: Workspace) -> list[LearnedGotcha]:
    """Return the pending lessons. They are not stored, so `forget` takes their evidence too."""
    found = find_lessons(_corrections(context, workspace), context.caller.home, context.zone)
    if not found:
        return []
    judged = verdicts.judged(workspace)
    recorded = {note.field("source") for note in notes.read(workspace, notes.GOTCHAS)}
    return [each for each in found if each["id"] not in judged and _source(each) not in recorded]


def entry_for(context: Context, id: str, repo: str | None = None) -> tuple[Path, str]:
    """Return the path of GOTCHAS.md, and what approval would append to it, with LF line ends."""
    workspace = checkouts.initialised(context, repo)
    lesson, name = _find(lessons(context, repo), id), workspace.own(notes.GOTCHAS.file)
    text = notes.addition(workspace, notes.GOTCHAS, lesson["text"], _fields(context, lesson))
    return workspace.path(name), text


@handles(api.GOTCHAS)
def gotchas(context: Context, params: InRepo) -> api.Gotchas:
    """Return the gotchas in the repository, and the learned ones that await a verdict."""
    written = notes.read(checkouts.initialised(context, params.repo), notes.GOTCHAS)
    learned = lessons(context, params.repo)
    return {"gotchas": [note.as_entry() for note in written], "learned": learned}


@handles(api.REVIEW_LESSONS)
def review_lessons(context: Context, params: api.ReviewParams) -> api.LearnedGotchas:
    ids, approve, repo = params
    workspace = (checkouts.initialised if approve else checkouts.workspace)(context, repo)
    known = lessons(context, repo)
    chosen = {(lesson := _find(known, id))["id"]: lesson for id in ids}
    for id, lesson in chosen.items():
        lesson["status"] = "accepted" if approve else "rejected"
        if approve:
            fields = _fields(context, lesson)
            note, _ = notes.append(workspace, notes.GOTCHAS, lesson["text"], fields)
            lesson["entry"], lesson["file"] = note.id, workspace.own(notes.GOTCHAS.file)
        verdicts.record(workspace, id, lesson["status"])
    return {"learned": list(chosen.values())}


def _corrections(context: Context, workspace: Workspace) -> Iterator[tuple[str, Correction]]:
    """Yield each correction with its session's id.

    Most sessions have none. A cache names those, so that they are replayed only once.
    """
    db, cache = context.db, context.folders.cache / "lessons" / workspace.key
    stamp = f"{corrections.VERSION}:{fact(db, 'identity')}"
    known: list[str] = []
    with suppress(OSError):
        known = cache.read_text(errors="replace").split()
    skipped, without_any = set(known if known[:1] == [stamp] else ()), []
    for session in queries.sessions(db, queries.Scope(project=storable(workspace.project))):
        found = []
        if (name := f"{session.id}:{session.revision}:{session.last_at}") not in skipped:
            with snapshot(db):
                threads = timelines.load(db, session.id)
            found = [each for thread in threads for each in corrections.find_corrections(thread)]
        if not found:
            without_any.append(name)
        yield from ((session.native, each) for each in found)
    if without_any:
        with suppress(OSError):
            write_atomically(cache, "\n".join([stamp, *without_any]).encode(), 0o600, durable=False)


def _find(known: list[LearnedGotcha], wanted: str) -> LearnedGotcha:
    for lesson in known:
        if lesson["id"][2:] == wanted.strip().lower().removeprefix("l-"):
            return lesson
    raise UsageError(f"No learned gotcha {wanted} is pending. `agentctx gotchas` lists them.")


def _source(lesson: LearnedGotcha) -> str:
    return f"learned from sessions, {lesson['id']}"


def _fields(context: Context, lesson: LearnedGotcha) -> dict[str, str]:
    """Return an entry's fields. It applies to all tasks, and its evidence stays private."""
    return {"Date": decisions.day(context), "File / area": "*", "Source": _source(lesson)}
