"""Stores the readings of limits that Claude Code hands to the status line."""

import os
from contextlib import suppress
from pathlib import Path

from agentctx.core import clock
from agentctx.core.events import Quota
from agentctx.core.projects import storable
from agentctx.statusline import readings
from agentctx.store import quotas
from agentctx.store.database import ReadOnly, Store, writing


def keep(db: Store, reading: readings.Reading) -> list[Quota]:
    """Store the limits, dated by the response that brought them: an idle session repeats them."""
    if not reading.rate_limits:
        return []
    from agentctx.ingest.sources.claude import limits

    now, session = reading.at, storable(reading.session)
    thread, at = quotas.last_response(db, "claude", session, reading.context, now)
    found = limits.in_status_line(reading.rate_limits, at or now)
    for each in found:
        # Claude Code also learns them outside the conversation, as when a session is resumed.
        too_early = each.first_at < each.resets_at - each.minutes * clock.MINUTE - quotas.JITTER
        if now < each.resets_at and (too_early or quotas.is_behind(db, "claude", each)):
            each.first_at = each.last_at = now
    if not isinstance(db, ReadOnly):
        with writing(db):
            quotas.keep(db, "claude", thread, found)
    return found


def keep_waiting(db: Store, store: Path) -> None:
    """Store the readings that were left beside the store. Their responses must be in it."""
    if not isinstance(db, ReadOnly):
        for path, reading in readings.waiting(str(store)):
            keep(db, reading)
            with suppress(OSError):  # Storing it again changes nothing.
                os.unlink(path)
