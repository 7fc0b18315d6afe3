"""What the store adds to the status line: the session's cost, today's, and the current alert."""

import os

from agentctx.api.statusline import STATUSLINE, StatusLine, StatusLineParams
from agentctx.core import clock
from agentctx.core.events import Quota
from agentctx.core.prices import NONE
from agentctx.core.projects import storable
from agentctx.core.totals import add_up
from agentctx.ingest import discovery
from agentctx.operations.base import Context, handles
from agentctx.operations.spend import alerts
from agentctx.store import queries, quotas, rollups
from agentctx.store.database import ReadOnly, snapshot, writing
from agentctx.store.queries import Scope


@handles(STATUSLINE)
def statusline(context: Context, asked: StatusLineParams) -> StatusLine:
    session, transcript, followed, *_ = asked
    day = clock.local(clock.now(), context.zone).date().isoformat()
    today = Scope(*clock.period(day, day, context.zone))
    scan = _own(context, transcript) if followed else _recent(context, session, today.since)
    context.ingest.catch_up(scan, partial=True)
    if context.prices.overrides != NONE:
        rollups.shadow(context.db, context.prices)
    session = storable(session)
    readings = _keep_readings(context, session, asked) if asked.rate_limits else []
    with snapshot(context.db):
        own = rollups.of_session(context.db, "claude", session)
        spent = add_up(row for _, row in queries.usage(context.db, today, "bucket"))
        points = [_points(context, session, each) for each in readings]
    known: StatusLine = {
        "session": own.plain() if own.requests else None,
        "today": spent.plain(),
        "alert": alerts.current(context, session),
    }
    if any(points):
        known["points"] = max(points)
    return known


def _keep_readings(context: Context, session: str, asked: StatusLineParams) -> list[Quota]:
    """Store the limits, dated by the response that brought them: an idle session repeats them."""
    from agentctx.ingest.sources.claude import limits

    db, now = context.db, clock.now()
    thread, at = quotas.last_response(db, "claude", session, asked.context, now)
    readings = limits.in_status_line(asked.rate_limits, at or now)
    for each in readings:
        # Claude Code also learns them outside the conversation, as when a session is resumed.
        too_early = each.first_at < each.resets_at - each.minutes * clock.MINUTE - quotas.JITTER
        if now < each.resets_at and (too_early or quotas.is_behind(db, "claude", each)):
            each.first_at = each.last_at = now
    if not isinstance(db, ReadOnly):
        with writing(db):
            quotas.keep(db, "claude", thread, readings)
    return readings


def _points(context: Context, session: str, reading: Quota) -> float:
    """Return the session's points in the reading's window if that is the five-hour one, else 0."""
    if not session or (reading.name, reading.minutes) != ("", 300):
        return 0
    start = reading.resets_at - reading.minutes * clock.MINUTE + clock.MINUTE  # Past any jitter.
    found = quotas.spenders(context.db, "claude", 300, start - start % clock.BUCKET, session)
    return min(found[0].points or 0, reading.used_percent) if found else 0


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
