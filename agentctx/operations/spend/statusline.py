"""What the store adds to the status line: the session's cost, today's, and the current alert."""

import os
from collections.abc import Iterator
from contextlib import suppress

from agentctx.api.statusline import STATUSLINE, StatusLine, StatusLineParams
from agentctx.client import last_status
from agentctx.core import clock, price_list, stamps, version
from agentctx.core.caller import MEMORY, Caller
from agentctx.core.events import Quota
from agentctx.core.folders import user_folders
from agentctx.core.prices import NONE
from agentctx.core.projects import storable
from agentctx.core.totals import add_up
from agentctx.ingest import discovery, parsers
from agentctx.operations.base import Context, handles, opened
from agentctx.operations.spend import alerts
from agentctx.store import queries, quotas, rollups
from agentctx.store.database import ReadOnly, snapshot, writing
from agentctx.store.queries import Scope


@handles(STATUSLINE)
def statusline(context: Context, asked: StatusLineParams) -> StatusLine:
    scan = _own(context, asked.transcript) if asked.followed else discovery.scan(context.roots)
    return _figures(context, asked, scan)


def work_out_and_keep(caller: Caller, asked: StatusLineParams, occasion: int) -> StatusLine:
    """Return the figures without a daemon, and keep them with the stamps of what they rest on."""
    started = stamps.now()
    price_list.keep_copies(user_folders().prices)
    with opened(caller, user_folders()) as context:
        scan, folders = discovery.with_folders(context.roots)
        known = _figures(context, asked, scan)
    others = {
        path: stamps.of(path) for path in [*folders, *_settings_and_companions(context, scan)]
    }
    files = {path: (found.size, found.mtime_ns) for path, found in scan.files.items()} | others
    is_sure = not scan.closed and all(stamps.is_settled(each, started) for each in others.values())
    if is_sure and caller.store() != MEMORY and not alerts.may_show(context):
        with suppress(OSError):
            last_status.save(caller.home, occasion, known, str(context.store), files)
    return known


def _settings_and_companions(context: Context, scan: discovery.Scan) -> Iterator[bytes]:
    """Yield the files that can change the figures, other than folders and plain transcripts."""
    yield from map(bytes, [context.folders.settings, context.folders.alerts])
    yield from map(os.fsencode, [version.__file__, "/etc/localtime"])
    for path, found in scan.files.items():
        if not path.endswith(b".jsonl"):
            yield from [path, *parsers.places(found.agent).companions(path)]


def _figures(context: Context, asked: StatusLineParams, scan: discovery.Scan) -> StatusLine:
    session = asked.session
    day = clock.local(clock.now(), context.zone).date().isoformat()
    today = Scope(*clock.period(day, day, context.zone))
    scan = scan if asked.followed else _recent(scan, session, today.since)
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


def _recent(scan: discovery.Scan, session: str, since: int) -> discovery.Scan:
    """Return today's transcripts and the session's. Older ones can wait for another command."""
    name = os.fsencode(f"/{session}")
    files = {
        path: found
        for path, found in scan.files.items()
        if found.mtime_ns >= since * 10**6 or (session and name in path)
    }
    return discovery.Scan(files, {})
