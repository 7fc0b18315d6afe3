"""Removes what the user asked to forget, now and whenever a transcript brings it back."""

import json
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec

from agentctx.core import clock
from agentctx.core.totals import Totals
from agentctx.store import damage, dirty, quotas, titles, traces
from agentctx.store.database import Store, writing

_MEMBERS = """
    SELECT thread.id FROM thread JOIN thread AS main ON main.id = thread.session
    WHERE (:session IS NULL OR main.id = :session)
"""
_THREADS = f"{_MEMBERS} AND (:project IS NULL OR main.project = :project)"
# An order is given for a project, and kept for each of its origins, as a hash. So a history that
# joins the project later is not swept away, and one that leaves it does not come back.
_ORDERED = (
    f"{_MEMBERS} AND thread.dirty = 1 AND (:project IS NULL OR hashed(main.origin) = :project)"
)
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
    """Return how many sessions the order touches, and the usage that it would remove."""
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


def origins_of(db: Store, project: str | None) -> list[str | None]:
    """Return every folder whose history the project has; for no project, just None."""
    query = "SELECT origin FROM thread WHERE project = ?1 UNION SELECT ?1"
    return [origin for (origin,) in db.execute(query, (project,))]


def place_order(db: Store, order: Order, origins: list[str | None]) -> None:
    """Keep the order for each of these origins. It takes effect at the next `recompute`."""
    with writing(db):
        for each in (order._replace(project=origin) for origin in origins):
            threads = f"{_MEMBERS} AND (:project IS NULL OR main.origin = :project)"
            terms = each._asdict()
            # Cursor's sessions may be dated by their file's time, which can move out of the period.
            undated = db.execute(
                f"SELECT id FROM thread WHERE id IN ({threads}) AND id = session AND NOT metered"
                " AND opened_at < :until AND first_at >= :since AND last_at < :until",
                terms,
            ).fetchall()
            db.execute(_LOOKS, terms)
            kept = each._replace(project=each.project and traces.hashed(each.project))
            db.executemany(
                "INSERT INTO forgetting (project, session, since, until) VALUES (?, ?, ?, ?)",
                [kept, *(Order(None, id, 0, clock.FOREVER) for (id,) in undated)],
            )
            dirty.mark_where(db, f"id IN ({threads})", terms)
        quotas.forget_threadless(db)
        db.execute("DELETE FROM quota_rate")


def periods(db: Store) -> dict[int, list[tuple[int, int]]]:
    """Return the forgotten periods of each session."""
    db.create_function("hashed", 1, traces.hashed)
    rows = db.execute(
        "SELECT DISTINCT main.id, since, until FROM forgetting JOIN thread AS main"
        " ON main.id = main.session AND coalesce(forgetting.session, main.id) = main.id"
        " AND (forgetting.project IS NULL OR hashed(forgetting.project) = hashed(main.origin))"
        " WHERE main.last_at IS NULL OR min(main.opened_at, main.first_at) < until ORDER BY 1, 2, 3"
    )
    return {id: [row[1:] for row in group] for id, group in groupby(rows, itemgetter(0))}


def enforce(db: Store) -> None:
    """Delete what the orders cover. Copies of others' requests must be marked by now."""
    orders = db.execute("SELECT project, session, since, until FROM forgetting").fetchall()
    if not orders:
        return
    db.execute("PRAGMA secure_delete = ON")
    db.create_function("hashed", 1, cache(traces.hashed))
    db.execute("UPDATE forgetting SET project = hashed(project) WHERE project != hashed(project)")
    threads, sessions = f"thread IN ({_ORDERED})", set[int]()
    for order in map(Order._make, orders):
        terms = order._asdict() | {"project": order.project and traces.hashed(order.project)}
        query = f"SELECT session FROM thread WHERE id IN ({_ORDERED})"
        sessions.update(session for (session,) in db.execute(query, terms))
        hit = f"id IN (SELECT thread FROM sighting WHERE {threads} AND {_WITHIN})"
        dirty.mark_where(db, hit, terms)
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
        db.execute(
            f"DELETE FROM quota WHERE {threads} AND last_at >= :since AND first_at < :until", terms
        )
        for segment, packed in db.execute(
            f"SELECT id, events FROM segment WHERE {threads}"
            " AND last_at >= :since AND first_at < :until",
            terms,
        ).fetchall():
            _cut(db, segment, packed, order)
    db.execute(
        "UPDATE sighting SET counted = 0 WHERE (thread, reading, key) IN (SELECT thread, reading,"
        f" key FROM {dirty.SIGHTINGS} WHERE counted AND (key, family) IN forgotten)"
    )
    titles.drop_forgotten(db)
    traces.erase(db, json.dumps(list(sessions)))


def _cut(db: Store, segment: int, packed: bytes, order: Order) -> None:
    kept = [event for event in damage.unpack(packed) if not order.since <= event.at < order.until]
    if kept:
        times = [event.at for event in kept]
        db.execute(
            "UPDATE segment SET events = ?, first_at = ?, last_at = ? WHERE id = ?",
            (msgspec.msgpack.encode(kept), min(times), max(times), segment),
        )
    else:
        db.execute("DELETE FROM segment WHERE id = ?", (segment,))
