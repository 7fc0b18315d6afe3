"""The files that each of a repository's past sessions read and edited."""

import time

from agentctx.audit import subjects
from agentctx.audit.collect import Collector
from agentctx.audit.selection import EVERYTHING
from agentctx.audit.sessions import Rules
from agentctx.contextlayer import activity
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.memo import Memo
from agentctx.core.projects import storable
from agentctx.operations.base import Context
from agentctx.store import queries
from agentctx.store.database import fact, snapshot
from agentctx.store.queries import Scope, Session

LATEST = 200
STALE = 60  # Seconds for which an agent's calls make do with what the store had.

_groups: Memo[activity.Group] = Memo(4 * LATEST)
_recent: Memo[list[activity.Group]] = Memo(4)


def files_by_session(
    context: Context, workspace: Workspace, fresh: bool = True
) -> list[activity.Group]:
    """Return a group for each session that touched a file here, the latest first."""
    if fresh:
        return _gather(context, storable(workspace.project))
    period = time.monotonic() // STALE
    return _recent.get(workspace.project, lambda: files_by_session(context, workspace), period)


def _gather(context: Context, project: str) -> list[activity.Group]:
    if context.ingest_progress() is not None:
        return []
    context.catch_up()
    db, scope = context.db, Scope(project=project)
    if not (latest := sorted(queries.sessions(db, scope), key=_by_end)[-LATEST:]):
        return []
    collector = Collector(db, Rules(context.prices, context.settings.audit), context.progress)
    collector.prepare(scope._replace(since=latest[0].last_at))
    prefix, identity = subjects.subject("file", f"{project}/"), fact(db, "identity")

    def group(session: Session) -> activity.Group:
        def make() -> activity.Group:
            figures = collector.one(session, EVERYTHING)
            read, edited = (
                [file.removeprefix(prefix) for file in files if file.startswith(prefix)]
                for files in (figures.files, figures.edited)
            )
            return activity.session_group(read, edited, session.last_at / 1000)

        return _groups.get((identity, session.id), make, session.revision)

    with snapshot(db):
        return [each for each in map(group, reversed(latest)) if each.files]


def _by_end(session: Session) -> tuple[int, str]:
    return session.last_at, session.native
