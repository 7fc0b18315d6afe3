"""What a project's sessions teach. A cache has each session's part, so that it is replayed once."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

import msgspec

from agentctx.audit.learning import corrections, successes
from agentctx.audit.learning.corrections import Correction
from agentctx.audit.learning.lessons import Lesson, find_lessons
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.files import write_atomically
from agentctx.core.projects import storable
from agentctx.operations.base import Context
from agentctx.store import queries, timelines
from agentctx.store.database import fact, snapshot
from agentctx.store.timelines import Timeline

T = TypeVar("T")


def lessons(context: Context, workspace: Workspace) -> list[Lesson]:
    find, version = corrections.find_corrections, corrections.VERSION
    found = _by_session(context, workspace, find, version, dict[str, list[Correction]])
    cases = ((session, each) for session, made in found for each in made)
    return find_lessons(cases, context.caller.home, context.zone)


def usual_commands(context: Context, workspace: Workspace) -> list[tuple[str, int]]:
    """Return the general commands that succeed, each with its number of sessions."""
    find, version = successes.find_successes, successes.VERSION
    found = _by_session(context, workspace, find, version, dict[str, list[str]])
    return successes.usual(commands for _, commands in found)


def _by_session(
    context: Context,
    workspace: Workspace,
    find: Callable[[Timeline], Iterable[T]],
    version: int,
    shape: type[dict[str, list[T]]],
) -> list[tuple[str, list[T]]]:
    """Return each session's id, with the different things that `find` yields for its threads."""
    db, cache = context.db, context.folders.lessons / f"{workspace.key}-{find.__name__}"
    stamp = f"{version}:{fact(db, 'identity')}"
    known: dict[str, list[T]] = {}
    with suppress(OSError, ValueError):
        known = msgspec.msgpack.decode(cache.read_bytes(), type=shape)
    found, kept = [], {}
    for session in queries.sessions(db, queries.Scope(project=storable(workspace.project))):
        name = f"{stamp}:{session.id}:{session.revision}:{session.last_at}"
        if (own := known.get(name)) is None:
            with snapshot(db):
                threads = timelines.load(db, session.id)
            own = list(dict.fromkeys(each for thread in threads for each in find(thread)))
        kept[name] = own
        found.append((session.native, own))
    if kept.keys() != known.keys():
        with suppress(OSError, UnicodeError):
            write_atomically(cache, msgspec.msgpack.encode(kept), 0o600, durable=False)
    return found
