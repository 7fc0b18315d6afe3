"""Finds the conversation that a user means. Its text is in the agent's file, never in the store."""

import math
import os
from pathlib import Path

from agentctx.core.conversation import Conversation
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.ingest import conversations
from agentctx.operations.base import Context
from agentctx.store import queries, read_offsets
from agentctx.store.queries import Scope, Session

LAST = "last"
_SUFFIXES = (".json", ".jsonl", ".zst", ".gz", ".db")


def conversation_of(
    context: Context, name: str, limit: float = math.inf
) -> tuple[Conversation, Session | None]:
    """Return a conversation and its session, by a path, an id or its prefix, or "last".

    A path is read without consulting the store, and so comes without a session, as does a
    subagent.
    """
    path = context.caller.absolute(name)
    if name != LAST and os.path.isfile(path):
        return conversations.read(Path(path), limit=limit), None
    if os.sep in name or name.endswith(_SUFFIXES):
        raise UsageError(f"{name} is not a file. Give a transcript, a session's id, or {LAST}.")
    context.catch_up()
    if name != LAST and not queries.named(queries.sessions(context.db, Scope()), name):
        found = queries.subagents(context.db, name)
        if len(found) == 1:
            return _read(context, *found[0], limit), None
    session = latest(context) if name == LAST else queries.find_session(context.db, name)
    return conversation_in(context, session, limit), session


def latest(context: Context) -> Session:
    """Return the latest session of the caller's project."""
    project = context.here().project
    if not (found := queries.sessions(context.db, Scope(project=project))):
        raise UsageError(
            f"No session has run in {project}. Go to the project's folder, or give a session's "
            "id: `agentctx usage --by session` lists them."
        )
    return max(found, key=lambda session: session.last_at)


def conversation_in(context: Context, session: Session, limit: float = math.inf) -> Conversation:
    return _read(context, session.id, session.native, limit)


def _read(context: Context, thread: int, native: str, limit: float) -> Conversation:
    for path in read_offsets.files_of(context.db, thread):
        if os.path.isfile(path):
            return conversations.read(Path(os.fsdecode(path)), native, limit)
    raise AgentctxError(
        f"The transcript of session {native} has been deleted or moved, and agentctx "
        "keeps only its figures, never its text. If you have a copy of the file, give its path."
    )
