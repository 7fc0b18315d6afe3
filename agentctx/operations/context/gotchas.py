"""Gotchas learned from sessions. They reach the repository, and so agents, only once approved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from agentctx.audit import corrections
from agentctx.audit.corrections import Correction
from agentctx.audit.lessons import Lesson, drawn
from agentctx.contextlayer import notes, verdicts
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.core.files import write_atomically
from agentctx.core.projects import storable
from agentctx.operations.base import Context, Result
from agentctx.operations.context import checkouts, decisions
from agentctx.store import queries, timelines
from agentctx.store.database import fact, snapshot

__all__ = ["Lesson", "entry_for", "gotchas", "lessons", "pending", "review_lessons"]


def lessons(context: Context, repo: str | None = None) -> list[Lesson]:
    """The project's pending ones, the costliest first."""
    workspace = checkouts.workspace(context, repo)
    context.catch_up()
    return pending(context, workspace)


def pending(context: Context, workspace: Workspace) -> list[Lesson]:
    """From what is stored now. They are not kept, so `forget` takes their evidence along."""
    if not (found := drawn(_corrections(context, workspace), context.caller.home)):
        return []
    judged = verdicts.read(workspace)
    recorded = {note.field("source") for note in notes.read(workspace, notes.GOTCHAS)}
    return [each for each in found if each.id not in judged and _source(each) not in recorded]


def entry_for(context: Context, id: str, repo: str | None = None) -> tuple[Path, str]:
    """GOTCHAS.md, and what approval would append to it, with "\\n" as the line end."""
    workspace = checkouts.initialised(context, repo)
    lesson, name = _find(lessons(context, repo), id), workspace.own(notes.GOTCHAS.file)
    text = notes.addition(workspace, notes.GOTCHAS, lesson.text, _fields(context, lesson))
    return workspace.path(name), text


def gotchas(context: Context, repo: str | None = None) -> Result:
    """Those in the repository, and those that await a verdict."""
    written = decisions.list_notes(context, "gotchas", repo)
    return written | {"learned": [_plain(context, e, "pending") for e in lessons(context, repo)]}


def review_lessons(
    context: Context, ids: list[str], approve: bool, repo: str | None = None
) -> Result:
    workspace = (checkouts.initialised if approve else checkouts.workspace)(context, repo)
    known, status = lessons(context, repo), "accepted" if approve else "rejected"
    reviewed = []
    for lesson in dict.fromkeys([_find(known, id) for id in ids]):
        row = _plain(context, lesson, status)
        if approve:
            note, _ = notes.append(workspace, notes.GOTCHAS, lesson.text, _fields(context, lesson))
            row |= {"entry": note.id, "file": workspace.own(notes.GOTCHAS.file)}
        verdicts.record(workspace, lesson.id, status)
        reviewed.append(row)
    return {"learned": reviewed}


def _corrections(context: Context, workspace: Workspace) -> Iterator[tuple[str, Correction]]:
    """Most sessions have none. The cache names those, so that they are replayed only once."""
    db, cache = context.db, context.folders.cache / "lessons" / workspace.key
    stamp = f"{corrections.VERSION}:{fact(db, 'identity')}"
    known: list[str] = []
    with suppress(OSError):
        known = cache.read_text(errors="replace").split()
    skipped, barren = set(known if known[:1] == [stamp] else ()), []
    for session in queries.sessions(db, queries.Scope(project=storable(workspace.project))):
        found = []
        if (name := f"{session.id}:{session.revision}:{session.last_at}") not in skipped:
            with snapshot(db):
                threads = timelines.load(db, session.id)
            found = [each for thread in threads for each in corrections.within(thread)]
        if not found:
            barren.append(name)
        yield from ((session.native, each) for each in found)
    if barren:
        with suppress(OSError):
            write_atomically(cache, "\n".join([stamp, *barren]).encode(), 0o600, durable=False)


def _find(known: list[Lesson], wanted: str) -> Lesson:
    for lesson in known:
        if lesson.id[2:] == wanted.strip().lower().removeprefix("l-"):
            return lesson
    raise UsageError(f"No learned gotcha {wanted} is pending. `agentctx gotchas` lists them.")


def _source(lesson: Lesson) -> str:
    return f"learned from sessions, {lesson.id}"


def _fields(context: Context, lesson: Lesson) -> dict[str, str]:
    """Any task may run the command, so the entry applies to all. The evidence stays private."""
    day = clock.local(clock.now(), context.zone).date().isoformat()
    return {"Date": day, "File / area": "*", "Source": _source(lesson)}


def _plain(context: Context, lesson: Lesson, status: str) -> Result:
    evidence = [e._asdict() | {"at": clock.iso(e.at, context.zone)} for e in lesson.evidence]
    return asdict(lesson) | {"status": status, "evidence": evidence}
