"""OpenCode: messages and their parts, in SQLite or, before version 1.2, in a tree of JSON files."""

import os
import re
from collections.abc import Iterator

from agentctx.core.clock import instant
from agentctx.core.errors import AgentctxError
from agentctx.ingest.sources.draft import Draft
from agentctx.ingest.sources.fields import decoded
from agentctx.ingest.sources.opencode import records
from agentctx.ingest.sources.opencode.records import Message, Part, Session, ToolState
from agentctx.ingest.sources.opencode.tables import Tables
from agentctx.ingest.sources.whole_file import Source

Messages = Iterator[tuple[Message | None, list[Part | None]]]

_SHELL = "The following tool was executed by the user"
_FEEDBACK = re.compile(
    r"(?:Error: )?The user rejected permission [^\n]*? with the following feedback: (.*)", re.S
)
_ANSWERS = re.compile(r"User has answered your questions: (.*)\. You can now continue.*", re.S)


def recognises(source: Source) -> bool:
    if is_kilos(source):
        return False
    if source.tables:
        return {"session", "message", "part"} <= source.tables or "session_v2" in source.tables
    session = source.document
    named = str(session.get("id") or source.name).startswith("ses")
    return named and "created" in decoded(session.get("time"))


def is_kilos(source: Source) -> bool:
    """Return whether the database is that of Kilo, a fork, going by its name or its own tables."""
    names = source.name, *source.tables
    return "part" in source.tables and any(name.startswith("kilo") for name in names)


def read(source: Source, draft: Draft) -> None:
    by_hand = False  # The next call is a command that a person entered.
    for message, found in (_from_database if source.tables else _from_files)(source, draft):
        parts = [part for part in found if part]
        draft.at = instant(message and message.time.created) or draft.at
        if message and message.role == "assistant":
            _response(message, parts, by_hand, draft)
            by_hand = False
        elif message:
            by_hand = any(part.synthetic and part.text == _SHELL for part in parts)
            for part in parts:
                if part.type == "text":
                    draft.add("injected" if part.synthetic else "typed", part.text)


def _from_database(source: Source, draft: Draft) -> Messages:
    tables = Tables(source.db, source.transcript.skipped)
    latest_last = sorted(tables.changes(), key=lambda row: instant(row[1]))
    sessions = {id: tables.session(id) for id, _, _ in latest_last}
    draft.id = source.choose(list(sessions), {id for id in sessions if sessions[id].parent})
    session = sessions[draft.id]
    draft.cwd, draft.delegated = session.directory or "", bool(session.parent)
    return tables.messages(draft.id)


def _from_files(source: Source, draft: Draft) -> Messages:
    transcript = source.transcript
    session = transcript.document(Session) or Session()
    draft.id, draft.cwd = session.id or source.name, session.directory or ""
    draft.delegated = bool(session.parent)
    storage = os.path.normpath(f"{os.path.realpath(source.path)}/../../..")
    if not os.path.isdir(f"{storage}/message"):
        raise AgentctxError(
            f"{source.path} is an OpenCode session without its messages, which are separate files."
            " Name the session's file inside OpenCode's storage folder, or copy that folder whole."
        )
    for path in records.files_in(transcript, f"{storage}/message/{os.path.basename(draft.id)}"):
        id = os.path.basename(path).removesuffix(".json")
        yield transcript.document(Message, path), records.parts_of(transcript, storage, id)


def _response(message: Message, parts: list[Part], by_hand: bool, draft: Draft) -> None:
    finished = not by_hand
    for part in parts:
        if finished and part.type != "patch":
            draft.turn, finished = draft.turn + 1, False
        if part.type == "text":
            draft.add("summary" if message.summary is True else "reply", part.text)
        elif part.type == "step-finish":
            finished = True
        elif part.state:
            if by_hand and (command := decoded(part.state.input).get("command")):
                draft.add("typed", f"!{command}")
            _tool(part.tool, part.state, draft)


def _tool(name: str, state: ToolState, draft: Draft) -> None:
    entry = draft.tool("", name, state.input)
    entry.text, entry.failed, _ = state.outcome()
    if found := _FEEDBACK.fullmatch(state.error or ""):
        draft.feedback(found[1])
    elif name == "question" and state.status == "completed":
        draft.add("approval", found[1] if (found := _ANSWERS.match(entry.text)) else entry.text)
