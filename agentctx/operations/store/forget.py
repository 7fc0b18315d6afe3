"""Removes a project, a session or a period from the store, its backups and our other files."""

import shutil
from functools import partial
from pathlib import Path

from agentctx.api.store import FORGET, ForgetParams, Forgotten
from agentctx.core import clock
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.prices import PriceTable
from agentctx.core.projects import storable
from agentctx.operations.base import Context, handles
from agentctx.operations.spend import alerts
from agentctx.operations.store import forget_files
from agentctx.statusline import kept
from agentctx.store import backups, database, forgetting, jobs, queries, reader_calls
from agentctx.store.queries import Scope
from agentctx.store.recompute import recompute


@handles(FORGET)
def forget(context: Context, asked: ForgetParams) -> Forgotten:
    """Forget the history that matches all of the project, session and period that are given."""
    project, session, since, until, dry_run = asked
    if not (project or session or since or until) or "" in (project, session):
        raise UsageError("Say what to forget: --project PATH, --session ID, --since or --until.")
    start, end = clock.period(since, until, context.zone)
    context.catch_up()
    found = queries.find_session(context.db, session) if session else None
    if found is None:
        end = min(end, clock.now() + 1)  # Work that is yet to be done is recorded as usual.
    order = forgetting.Order(project and _project(context, project), found and found.id, start, end)

    origins = forgetting.origins_of(context.db, order.project)
    whole = bool(project) and not (session or since or until)
    leftovers = forget_files.find(context, order, origins, whole)
    if isinstance(context.db, database.ReadOnly) and not dry_run:
        raise AgentctxError(database.read_only(context.store))
    if not dry_run:
        # The store comes last, so that after a crash the same command finds its project again.
        backups.amend(context.store, partial(_in_backup, context, order, origins, found))
        forget_files.remove(leftovers)
        context.folders.replays.unlink(missing_ok=True)
        shutil.rmtree(context.folders.lessons, ignore_errors=True)
        Path(kept.path(context.caller.home)).unlink(missing_ok=True)
    with context.ingest.turn():
        sessions, totals = forgetting.extent(context.db, order)
        if not dry_run:
            forgetting.place_order(context.db, order, origins)
            context.ingest.recompute()
            alerts.drop_forgotten(context)
            jobs.drop_notices(context.db, [each.path.stem for each in leftovers])
            # Rows that were rewritten earlier have left copies in free pages and in the log.
            context.db.execute("VACUUM")
            context.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return {
        "forgotten": not dry_run,
        "project": order.project,
        "session": found.native if found else None,
        "sessions": sessions,
        "requests": totals.requests,
        "tokens": totals.tokens,
        "files": [{"kind": each.kind, "path": storable(str(each.path))} for each in leftovers],
    }


def _in_backup(
    context: Context,
    order: forgetting.Order,
    origins: list[str | None],
    session: queries.Session | None,
    db: database.Store,
) -> None:
    database.migrate(db)
    if session:
        if (id := queries.session_of(db, session.native, session.agent)) is None:
            return
        order = order._replace(session=id)
    forgetting.place_order(db, order, origins)
    recompute(db, PriceTable(context.settings), context.caller.home)
    jobs.drop_notices(db, None)


def _project(context: Context, path: str) -> str:
    scope = Scope(project=(project := context.place(path).project))
    if not (queries.sessions(context.db, scope) or reader_calls.within(context.db, scope)):
        raise UsageError(
            f"No sessions are stored for {path}. `agentctx usage --by project` lists the projects."
        )
    return project
