"""What the store adds to the status line: the session's cost, today's, and the current alert."""

import os

from agentctx.api.statusline import STATUSLINE, StatusLine, StatusLineParams
from agentctx.core import clock
from agentctx.core.prices import NONE
from agentctx.core.projects import storable
from agentctx.core.totals import add_up
from agentctx.ingest import discovery
from agentctx.operations.base import Context, handles
from agentctx.operations.spend import alerts
from agentctx.store import queries, rollups
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope


@handles(STATUSLINE)
def statusline(context: Context, asked: StatusLineParams) -> StatusLine:
    session, transcript, followed = asked
    day = clock.local(clock.now(), context.zone).date().isoformat()
    today = Scope(*clock.period(day, day, context.zone))
    scan = _own(context, transcript) if followed else _recent(context, session, today.since)
    context.ingest.catch_up(scan, partial=True)
    if context.prices.overrides != NONE:
        rollups.shadow(context.db, context.prices)
    session = storable(session)
    with snapshot(context.db):
        own = rollups.of_session(context.db, "claude", session)
        spent = add_up(row for _, row in queries.usage(context.db, today, "bucket"))
    return {
        "session": own.plain() if own.requests else None,
        "today": spent.plain(),
        "alert": alerts.current(context, session),
    }


def _own(context: Context, transcript: str) -> discovery.Scan:
    scan = discovery.Scan({}, {})
    if found := discovery.owner(os.fsencode(os.path.normpath(transcript)), context.roots):
        discovery.add_file(*found, scan)
    return scan


def _recent(context: Context, session: str, since: int) -> discovery.Scan:
    """Return today's transcripts and the session's. Older ones can wait for another command."""
    name = os.fsencode(f"/{session}")
    files = {
        path: found
        for path, found in discovery.scan(context.roots).files.items()
        if found.mtime_ns >= since * 10**6 or (session and name in path)
    }
    return discovery.Scan(files, {})
