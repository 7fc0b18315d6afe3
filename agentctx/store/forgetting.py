"""Removes what the user asked to forget, now and whenever a transcript brings it back."""

from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec

from agentctx.core import clock
from agentctx.core.totals import Totals
from agentctx.store import timelines, unsettled
from agentctx.store.database import Store

_THREADS = """
    SELECT thread.id FROM thread JOIN thread AS main ON main.id = thread.session
    WHERE (:project IS NULL OR main.{} = :project) AND (:session IS NULL OR main.id = :session)
"""
# An order is given for a project, and kept for each of its origins. So a history that joins the
# project later is not swept away, and one that leaves it does not come back.
_THREADS, _ORDERED = _THREADS.format("project"), _THREADS.format("origin")
_WITHIN = "at >= :since AND at < :until"
# A reader's call does not know its session, so it goes with any that was under way in its project.
_LOOKS = f"""
    DELETE FROM look WHERE {_WITHIN} AND (:project IS NULL OR project = :project)
    AND (:session IS NULL OR EXISTS (
        SELECT 1 FROM thread WHERE thread.id = :session AND look.project IN (project, origin)
        AND look.at BETWEEN first_at AND last_at + 60000
    ))
"""


class Order(NamedTuple):
    project: str | None
    session: int | None
    since: int
    until: int


def extent(db: Store, order: Order) -> tuple[int, Totals]:
    """How many sessions the order touches, and the usage that it would remove."""
    (sessions,) = db.execute(
        f"SELECT count(*) FROM thread WHERE id IN ({_THREADS}) AND id = session"
        " AND last_at >= :since AND first_at < :until",
        order._asdict(),
    ).fetchone()
    usage = db.execute(
        "SELECT count(*), total(input), total(cache_read), total(cache_write),"
        f" total(cache_write_1h), total(output) FROM sighting"
        f" WHERE thread IN ({_THREADS}) AND counted AND {_WITHIN}",
        order._asdict(),
    ).fetchone()
    return sessions, Totals(*map(int, usage))


def place_order(db: Store, order: Order) -> None:
    """It takes effect when the store is next settled."""
    from agentctx.store import tables

    with tables.writing(db) as session:
        # Cursor's sessions may be dated by their file's time, which can move out of the period.
        undated = db.execute(
            f"SELECT id FROM thread WHERE id IN ({_THREADS}) AND id = session AND NOT metered"
            " AND opened_at < :until AND first_at >= :since AND last_at < :until",
            order._asdict(),
        ).fetchall()
        query = "SELECT origin FROM thread WHERE project = ?1 UNION SELECT ?1"
        origins = db.execute(query, (order.project,)).fetchall()
        orders = [order._replace(project=origin) for (origin,) in origins]
        db.executemany(_LOOKS, [each._asdict() for each in orders])
        for each in [*orders, *(Order(None, id, 0, clock.FOREVER) for (id,) in undated)]:
            session.add(tables.Forgetting(**each._asdict()))
        unsettled.mark_where(db, f"id IN ({_THREADS})", order._asdict())


def periods(db: Store) -> dict[int, list[tuple[int, int]]]:
    """What has been forgotten of each session."""
    rows = db.execute(
        "SELECT DISTINCT main.id, since, until FROM forgetting JOIN thread AS main"
        " ON main.id = main.session AND coalesce(forgetting.session, main.id) = main.id"
        " AND coalesce(forgetting.project, main.origin) = main.origin"
        " WHERE main.last_at IS NULL OR min(main.opened_at, main.first_at) < until ORDER BY 1, 2, 3"
    )
    return {id: [row[1:] for row in group] for id, group in groupby(rows, itemgetter(0))}


def enforce(db: Store) -> None:
    """Copies of requests that belong elsewhere must have been marked by now."""
    orders = db.execute("SELECT project, session, since, until FROM forgetting").fetchall()
    if not orders:
        return
    db.execute("PRAGMA secure_delete = ON")
    threads = f"thread IN ({_ORDERED} AND thread.dirty = 1)"
    for order in map(Order._make, orders):
        terms = order._asdict()
        hit = f"id IN (SELECT thread FROM sighting WHERE {threads} AND {_WITHIN})"
        unsettled.mark_where(db, hit, terms)
        db.execute(
            "INSERT OR IGNORE INTO forgotten SELECT key, family FROM sighting"
            f" WHERE {threads} AND counted AND {_WITHIN}",
            terms,
        )
        db.execute(  # A descendant's copy may be known by its counters alone.
            "INSERT OR IGNORE INTO forgotten SELECT counters, (SELECT family FROM thread"
            f" WHERE id = sighting.thread) FROM sighting WHERE {threads} AND counted AND {_WITHIN}"
            " AND counters != 0 AND family = 0",
            terms,
        )
        for table in ("sighting", "cost_record"):
            db.execute(f"DELETE FROM {table} WHERE {threads} AND {_WITHIN}", terms)
        for segment, packed in db.execute(
            f"SELECT id, events FROM segment WHERE {threads}"
            " AND last_at >= :since AND first_at < :until",
            terms,
        ).fetchall():
            _cut(db, segment, packed, order)
    db.execute(
        "UPDATE sighting SET counted = 0 WHERE (thread, reading, key) IN (SELECT thread, reading,"
        f" key FROM {unsettled.SIGHTINGS} WHERE counted AND (key, family) IN forgotten)"
    )


def _cut(db: Store, segment: int, packed: bytes, order: Order) -> None:
    kept = [
        event for event in timelines.unpack(packed) if not order.since <= event.at < order.until
    ]
    if kept:
        times = [event.at for event in kept]
        db.execute(
            "UPDATE segment SET events = ?, first_at = ?, last_at = ? WHERE id = ?",
            (msgspec.msgpack.encode(kept), min(times), max(times), segment),
        )
    else:
        db.execute("DELETE FROM segment WHERE id = ?", (segment,))
