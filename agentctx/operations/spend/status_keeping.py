"""Works out the status line without a daemon, and keeps what the next lines can go by."""

import os
from collections.abc import Iterator
from contextlib import suppress

from agentctx.api.statusline import StatusLine, StatusLineParams
from agentctx.core import clock, price_list, stamps, version
from agentctx.core.caller import MEMORY, Caller
from agentctx.core.folders import user_folders
from agentctx.core.projects import storable
from agentctx.ingest import discovery, parsers
from agentctx.operations.base import Context, opened
from agentctx.operations.spend import alerts, statusline
from agentctx.statusline import kept, readings
from agentctx.statusline.kept import Kept
from agentctx.statusline.replies import Reply
from agentctx.store import latest, quotas
from agentctx.store.database import ReadOnly, snapshot


def work_out_and_keep(caller: Caller, asked: StatusLineParams, occasion: int) -> StatusLine:
    started = stamps.now()
    price_list.keep_copies(user_folders().prices)
    with opened(caller, user_folders()) as context:
        written = _writes_of_others(context)
        scan, folders = discovery.with_folders(context.roots)
        recent = statusline.recent(context, scan, asked.session)
        others = _of_other_sessions(context, recent)
        limits = statusline.catch_up(context, asked, recent)
        with snapshot(context.db):
            figures = statusline.figures(context, asked.session, limits)
            has_window = any(map(statusline.is_five_hour, limits))
            keeping = _ready_for_replies(context, figures, asked.session, recent, has_window)
        is_sure = not scan.closed and written == _writes_of_others(context)
    beside = {path: stamps.of(path) for path in [*folders, *_companions(context, scan)]}
    files = {path: (found.size, found.mtime_ns) for path, found in scan.files.items()} | beside
    is_sure = is_sure and all(stamps.is_settled(each, started) for each in beside.values())
    if is_sure and caller.store() != MEMORY and not alerts.may_show(context):
        mark = readings.mark(statusline.reading(asked), figures["session"])
        keeping = keeping._replace(files=files, reading=mark)
        with suppress(OSError):
            kept.save(caller.home, str(context.store), others, occasion, keeping)
    return figures


def _writes_of_others(context: Context) -> int:
    """Return a number that changes when another process writes to the store."""
    return int(context.db.execute("PRAGMA data_version").fetchone()[0])


def _of_other_sessions(context: Context, recent: discovery.Scan) -> dict[int, bytes]:
    """Return the kept figures that will still hold once these transcripts are stored.

    They allow for all of today's. An older one that the store lacks may be a copy's original.
    """
    store, packed = kept.load(context.caller.home)
    since = statusline.today(context).since * 10**6
    older = {path: found for path, found in recent.files.items() if found.mtime_ns < since}
    has_read = context.ingest.catch_up(discovery.Scan(older, {}), partial=True)
    return packed if store == str(context.store) and not has_read else {}


def _plain(response: latest.Response) -> tuple[object, ...]:
    return tuple(Reply(response.session, response.model, response.sent, response.output))


def _ready_for_replies(
    context: Context, figures: StatusLine, session: str, read: discovery.Scan, has_window: bool
) -> Kept:
    """Return the figures with all that adding replies takes, wherever that is sure to be right."""
    db, prices, now, own = context.db, context.prices, clock.now(), figures["session"]
    start = now - now % clock.BUCKET
    if (
        not own
        or own["unpriced_requests"]
        or isinstance(db, ReadOnly)
        or not latest.only_adds(db, "claude", storable(session), start)
    ):
        return Kept(figures)
    responses = list(latest.responses(db, "claude", now - clock.DAY))
    models = {each.model for each in responses}
    weights = quotas.rates(db, "claude", 300) if has_window else {}
    return Kept(
        figures,
        ends=latest.ends(db, "claude", read.files),
        replies={
            each.key: _plain(each) if each.is_plain and each.at >= start else None
            for each in responses
        },
        rates={
            model: [(above, tuple(rates)) for above, rates in prices.schedule_for(model, "", now)]
            for model in models
        },
        points={model: weights.get(model, weights.get("", 0)) for model in models if weights},
        may_learn=bool(prices.learned or figures["today"]["unpriced_requests"]),
    )


def _companions(context: Context, scan: discovery.Scan) -> Iterator[bytes]:
    """Yield the files that can change the figures, other than folders and plain transcripts."""
    yield from map(bytes, [context.folders.settings, context.folders.alerts])
    yield from map(os.fsencode, [version.__file__, "/etc/localtime"])
    for path, found in scan.files.items():
        if not path.endswith(b".jsonl"):
            yield from [path, *parsers.places(found.agent).companions(path)]
