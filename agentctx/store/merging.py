"""Adds another store's history to this one. The order of merging does not change the totals.

Rows arrive as further copies, like those of a transcript that is gone. `recompute` then counts each
request once, and ties each project to the checkout with its remote.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from agentctx.core.events import Thread
from agentctx.core.folders import APPLICATION_ID
from agentctx.store import backups, database, dirty, hidden_ids, quotas, remasking, titles, writer
from agentctx.store.damage import Damaged
from agentctx.store.database import Store, set_fact, writing
from agentctx.store.salvage import LOST
from agentctx.store.traces import hashed

_COUNTS = "input", "cache_read", "cache_write", "cache_write_1h", "output", "searches"
_PARSER = "coalesce((SELECT parser FROM {0}.reading WHERE id = {1}.reading), 0)"
_THEIR_PARSER, _OUR_PARSER = _PARSER.format("other", "theirs"), _PARSER.format("main", "ours")
_GROUPS = """
    SELECT thread, reading FROM other.sighting UNION SELECT thread, reading FROM other.segment
"""
_IN_GROUP = "theirs.thread = :old AND theirs.reading = :reading"
# A request that we lack, or have in a less complete form.
_HAS_NEW_REQUEST = f"""
    SELECT 1 FROM other.sighting AS theirs WHERE {_IN_GROUP}
    AND (key, family) NOT IN main.forgotten AND NOT EXISTS (
        SELECT 1 FROM main.sighting AS ours WHERE ours.key = theirs.key
        AND (:lost OR ours.thread = :thread) AND ({_OUR_PARSER} > {_THEIR_PARSER} OR (
            {_OUR_PARSER} = {_THEIR_PARSER}
            AND {" AND ".join(f"ours.{name} >= theirs.{name}" for name in _COUNTS)})))
"""
_HAS_LATER_EVENTS = f"""
    SELECT 1 FROM other.segment AS theirs WHERE {_IN_GROUP}
    AND last_at > coalesce((SELECT max(last_at) FROM main.segment WHERE thread = :thread), 0)
"""
_READING = """
    INSERT INTO main.reading (agent, parser, size, mtime_ns, position, seal, state) VALUES
    (:agent, coalesce((SELECT parser FROM other.reading WHERE id = :reading), 0), 0, 0, 0, 0, x'')
"""
_REWRITTEN = {
    "thread": ":thread",
    "reading": ":new",
    "family": "iif(family = :old_family AND family != 0, :family, family)",
    "counted": "1",
    "inherited": "0",
}


def copy_for_merging(source: Path, copy: Path) -> None:
    """Copy a store of any released format, verified and brought up to date. It is only read."""
    how = "mode=ro" if Path(f"{source}-wal").exists() else "immutable=1"
    with (
        closing(sqlite3.connect(f"{source.as_uri()}?{how}", uri=True)) as db,
        closing(sqlite3.connect(copy, isolation_level=None)) as target,
    ):
        query = "SELECT * FROM pragma_user_version, pragma_application_id"
        version, owner = db.execute(query).fetchone()
        if owner != APPLICATION_ID:
            raise Damaged("it lacks a store's header")
        database.refuse_newer(source, version)
        db.backup(target)
        backups.verify(target)
        database.migrate(target)


def merge(db: Store, copy: Path) -> None:
    """Add all of the copy in one transaction. It counts after the next `recompute`."""
    with closing(sqlite3.connect(copy, isolation_level=None)) as other:
        remasking.in_copy(other)
    db.execute("ATTACH ? AS other", (str(copy),))
    try:
        with writing(db):
            _merge(db)
    finally:
        db.execute("DETACH other")


def _merge(db: Store) -> None:
    origins, threads = _origins(db), {}
    readings: dict[int, list[int]] = {}
    for thread, reading in db.execute(_GROUPS).fetchall():
        readings.setdefault(thread, []).append(reading)
    described = ", ".join(Thread.__struct_fields__)
    known = hidden_ids.revealing(db)
    query = f"SELECT id, agent, family, checkout, origin, {described} FROM other.thread"
    for old, agent, old_family, checkout, origin, *fields in db.execute(query).fetchall():
        thread = Thread(*fields)
        ids = thread.native, thread.parent, thread.forked_from
        thread.native, thread.parent, thread.forked_from = (known.get(id, id) for id in ids)
        terms = {"old": old, "old_family": old_family, "agent": agent, "thread": None}
        terms["lost"] = thread.native.startswith(LOST)
        if terms["lost"] and not any(_is_new(db, terms, each) for each in readings.get(old, ())):
            continue
        terms["thread"], terms["family"], _ = writer.add_thread(db, agent, thread)
        threads[old] = terms["thread"]
        db.execute(
            "UPDATE main.thread SET checkout = ?1, project = ?2, origin = ?2"
            " WHERE id = ?3 AND project = '' AND cwd = ?4",
            (checkout, origins.get(origin, origin), threads[old], thread.cwd),
        )
        for reading in readings.get(old, ()):
            if _is_new(db, terms, reading):
                _copy_reading(db, terms | {"reading": reading})
        _copy(db, "cost_record", {"thread": ":thread"}, "thread = :old", terms)
    _copy_orders(db, threads, origins)
    quotas.merge(db, threads)
    titles.merge(db)
    db.execute("INSERT OR IGNORE INTO main.exclusion SELECT * FROM other.exclusion")
    columns = ", ".join(_columns(db, "look")[1:])
    db.execute(
        f"INSERT INTO main.look ({columns})"
        f" SELECT {columns} FROM other.look EXCEPT SELECT {columns} FROM main.look"
    )
    db.execute(
        "INSERT OR IGNORE INTO main.fact SELECT * FROM other.fact WHERE name GLOB 'merged *'"
    )
    set_fact(db, f"merged {backups.owner_of(db, 'other')}", 1)
    # What follows from all of the rows is worked out again.
    db.execute("DELETE FROM main.fact WHERE name IN ('prices', 'folders')")


def _origins(db: Store) -> dict[str, str]:
    """Add the other store's repositories, and return the new name of each that needs one.

    On two machines, one path can hold different repositories.
    """
    renamed = {}
    for folder, remote, head in db.execute(
        "SELECT folder, remote, head FROM other.repository"
    ).fetchall():
        query = "SELECT 1 FROM main.repository WHERE folder = ? AND remote NOT IN ('', ?)"
        if remote and db.execute(query, (folder, remote)).fetchone():
            renamed[folder] = f"{folder} ({remote.replace('/', ' ')})"
        db.execute(
            "INSERT INTO main.repository VALUES (?, ?, ?, 0, 0, 0) ON CONFLICT DO UPDATE"
            " SET remote = excluded.remote, head = excluded.head WHERE remote = '' AND head = ''",
            (renamed.get(folder, folder), remote, head),
        )
    return renamed


def _is_new(db: Store, terms: dict[str, object], reading: int) -> bool:
    queries = [_HAS_NEW_REQUEST] if terms["lost"] else [_HAS_NEW_REQUEST, _HAS_LATER_EVENTS]
    return any(db.execute(query, terms | {"reading": reading}).fetchone() for query in queries)


def _copy_reading(db: Store, terms: dict[str, object]) -> None:
    terms = terms | {"new": db.execute(_READING, terms).lastrowid}
    _copy(db, "sighting", _REWRITTEN, _IN_GROUP, terms)
    _copy(db, "segment", _REWRITTEN | {"id": "NULL"}, f"{_IN_GROUP} ORDER BY id", terms)
    dirty.mark_where(db, "id = :thread", terms)


def _copy_orders(db: Store, threads: dict[int, int], origins: dict[str, str]) -> None:
    """Add the other store's `forget` orders, so that what either forgot stays forgotten."""
    hashed_origins = {hashed(old): hashed(new) for old, new in origins.items()}
    query = "SELECT hashed(project), session, since, until FROM other.forgetting"
    db.create_function("hashed", 1, hashed)
    for project, session, *period in db.execute(query).fetchall():
        if session is None or session in threads:
            db.execute(
                "INSERT INTO main.forgetting (project, session, since, until) SELECT ?, ?, ?, ?"
                " EXCEPT SELECT project, session, since, until FROM main.forgetting",
                (hashed_origins.get(project, project), threads.get(session), *period),
            )
    db.execute("INSERT OR IGNORE INTO main.forgotten SELECT * FROM other.forgotten")


def _copy(
    db: Store, table: str, rewritten: dict[str, str], condition: str, terms: dict[str, object]
) -> None:
    values = ", ".join(rewritten.get(name, name) for name in _columns(db, table))
    db.execute(
        f"INSERT OR IGNORE INTO main.{table} SELECT {values} FROM other.{table} AS theirs"
        f" WHERE {condition}",
        terms,
    )


def _columns(db: Store, table: str) -> list[str]:
    return [column[0] for column in db.execute(f"SELECT * FROM main.{table} LIMIT 0").description]
