"""Gotchas learned from sessions. They reach the repository, and so agents, only once approved."""

import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from agentctx.api import notes as api
from agentctx.api.context import InRepo
from agentctx.api.notes import LearnedGotcha
from agentctx.audit.learning.lessons import Lesson, presentable
from agentctx.contextlayer import notes, verdicts
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.formats import shorten
from agentctx.core.memo import Memo
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts, decisions, learned
from agentctx.store import queries, read_offsets

SOURCE = "learned from sessions, "  # And then the id.
LONGEST_ERROR = 120  # Characters.

_PARTICULAR = re.compile(r"""[^\s'"]*[/@][^\s'":]*""")  # A path or an address.
_quotes: Memo[str] = Memo(64)


def lessons(context: Context, repo: str | None = None) -> list[LearnedGotcha]:
    """Read new transcripts, and return the pending lessons with the errors that they cure."""
    workspace = checkouts.workspace(context, repo)
    context.catch_up()
    found = _unjudged(context, workspace)
    for each in found:
        if quote := _quote(context, each):
            each.gotcha["error"] = quote
    return [each.gotcha for each in found]


def pending(context: Context, workspace: Workspace) -> list[LearnedGotcha]:
    """Return the pending lessons, the most expensive first, going by the store alone."""
    return [each.gotcha for each in _unjudged(context, workspace)]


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


def _unjudged(context: Context, workspace: Workspace) -> list[Lesson]:
    if not (found := learned.lessons(context, workspace)):
        return []
    sources = (note.field("source") for note in notes.read(workspace, notes.GOTCHAS))
    judged = verdicts.judged(workspace) | {each.removeprefix(SOURCE) for each in sources}
    return [each for each in found if judged.isdisjoint(each.ids)]


def _quote(context: Context, lesson: Lesson) -> str:
    """Return the words of a lesson's error. The store has none, so a transcript must be there."""
    from agentctx.ingest import conversations  # `status` and the audit read no transcript.
    from agentctx.ingest.sources import failures

    def search(native: str) -> str:
        with suppress(AgentctxError):
            session = queries.find_session(context.db, native)
            for path in filter(os.path.isfile, read_offsets.files_of(context.db, session.id)):
                for entry in conversations.read(Path(os.fsdecode(path)), native).entries:
                    if entry.call and (words := failures.reported(entry.text).get(lesson.error)):
                        return shorten(_PARTICULAR.sub("…", presentable(words)), LONGEST_ERROR)
        return ""

    quotes = (_quotes.get((each, lesson.error), partial(search, each)) for each in lesson.witnesses)
    return next(filter(None, quotes), "")


def _find(known: list[LearnedGotcha], wanted: str) -> LearnedGotcha:
    for lesson in known:
        if lesson["id"][2:] == wanted.strip().lower().removeprefix("l-"):
            return lesson
    raise UsageError(f"No learned gotcha {wanted} is pending. `agentctx gotchas` lists them.")


def _fields(context: Context, lesson: LearnedGotcha) -> dict[str, str]:
    """Return an entry's fields. It applies to all tasks, and its evidence stays private."""
    fields = {"Date": decisions.day(context), "File / area": "*"}
    fields |= {"Error": lesson["error"]} if "error" in lesson else {}
    return fields | {"Source": SOURCE + lesson["id"]}
