"""What the store adds to the status line: the session's cost, today's, and the current alert."""

import os

from agentctx.api.statusline import STATUSLINE, StatusLine, StatusLineParams
from agentctx.core import clock
from agentctx.core.events import Quota
from agentctx.core.prices import NONE
from agentctx.core.projects import storable
from agentctx.core.totals import add_up
from agentctx.ingest import discovery
from agentctx.operations import status_readings
from agentctx.operations.base import Context, handles
from agentctx.operations.spend import alerts
from agentctx.statusline import readings
from agentctx.store import queries, quotas, rollups
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope


@handles(STATUSLINE)
def statusline(context: Context, asked: StatusLineParams) -> StatusLine:
    if asked.followed:
        scan = _own(context, asked.transcript)
    else:
        scan = recent(context, discovery.scan(context.roots), asked.session)
    limits = catch_up(context, asked, scan)
    with snapshot(context.db):
        return figures(context, asked.session, limits)


def recent(context: Context, scan: discovery.Scan, session: str) -> discovery.Scan:
    """Return today's transcripts and the session's. Older ones can wait for another command."""
    name, since = os.fsencode(f"/{session}"), today(context).since
    files = {
        path: found
        for path, found in scan.files.items()
        if found.mtime_ns >= since * 10**6 or (session and name in path)
    }
    return discovery.Scan(files, {})


def catch_up(context: Context, asked: StatusLineParams, scan: discovery.Scan) -> list[Quota]:
    """Store what is new in these transcripts and in the limits, and return the limits."""
    context.ingest.catch_up(scan, partial=True)
    if context.prices.overrides != NONE:
        rollups.shadow(context.db, context.prices)
    status_readings.keep_waiting(context.db, context.store)
    return status_readings.keep(context.db, reading(asked))


def reading(asked: StatusLineParams) -> readings.Reading:
    return readings.Reading(clock.now(), asked.session, asked.context, asked.rate_limits)


def figures(context: Context, session: str, limits: list[Quota]) -> StatusLine:
    own = rollups.of_session(context.db, "claude", session := storable(session))
    spent = add_up(row for _, row in queries.usage(context.db, today(context), "bucket"))
    known: StatusLine = {
        "session": own.plain() if own.requests else None,
        "today": spent.plain(),
        "alert": alerts.current(context, session),
    }
    window = next(filter(is_five_hour, limits), None)
    if session and window and (points := _points(context, session, window)):
        known["points"] = points
    return known


def is_five_hour(limit: Quota) -> bool:
    return (limit.name, limit.minutes) == ("", 300)


def today(context: Context) -> Scope:
    day = clock.local(clock.now(), context.zone).date().isoformat()
    return Scope(*clock.period(day, day, context.zone))


def _points(context: Context, session: str, window: Quota) -> float | None:
    start = window.resets_at - window.minutes * clock.MINUTE + clock.MINUTE  # Past any jitter.
    found = quotas.spenders(context.db, "claude", 300, start - start % clock.BUCKET, session)
    return found[0].points if found else None


def _own(context: Context, transcript: str) -> discovery.Scan:
    scan = discovery.Scan({}, {})
    if found := discovery.owner(os.fsencode(os.path.normpath(transcript)), context.roots):
        discovery.add_file(*found, scan)
    return scan
