"""Stores batches. A batch's rows and its bookmark always share a transaction."""

import json
from operator import attrgetter

from agentctx.core import clock
from agentctx.core.batches import Batch, Task, ThreadRows
from agentctx.core.events import Thread, fingerprint
from agentctx.store import unsettled
from agentctx.store.database import Store
from agentctx.store.timelines import REQUEST_COLUMNS

_columns = attrgetter(*REQUEST_COLUMNS.split(", "))
# One response spans several lines, each with its usage so far, and polls can fall between them.
_SIGHTING = f"""
    INSERT INTO sighting (counted, thread, reading, family, copied, {REQUEST_COLUMNS})
    VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET
        input = max(input, excluded.input), cache_read = max(cache_read, excluded.cache_read),
        cache_write = max(cache_write, excluded.cache_write),
        cache_write_1h = max(cache_write_1h, excluded.cache_write_1h),
        output = max(output, excluded.output), visible = max(visible, excluded.visible),
        tier = max(tier, excluded.tier), purpose = max(purpose, excluded.purpose)
"""
_READING = "INSERT INTO reading VALUES (NULL, ?, NULL, -1, 0, ?, 0, 0, x'', NULL, NULL, ?)"
_THREAD = (
    "INSERT INTO thread VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, ?, '', '', 1, 0, NULL, NULL, 0)"
)


def store(db: Store, task: Task, batch: Batch, parser: int) -> int:
    """Returns the reading that the task's next batch belongs to."""
    reading, replaces = task.reading, None
    if reading is None or batch.restart:
        if replaces := reading:
            db.execute("UPDATE reading SET path = NULL WHERE id = ?", (reading,))
        reading = _insert(db, _READING, (task.agent, parser, replaces))
    else:
        (replaces,) = db.execute("SELECT replaces FROM reading WHERE id = ?", (reading,)).fetchone()
    for rows in batch.threads:
        _store_thread(db, task.agent, reading, rows)

    if mark := batch.bookmark:
        skipped = json.dumps(mark.skipped, sort_keys=True) if mark.skipped else None
        db.execute(
            "UPDATE reading SET parser = ?, position = ?, seal = ?, state = ?, skipped = ?"
            " WHERE id = ?",
            (parser, mark.position, mark.seal, mark.state, skipped, reading),
        )
    size = task.size if batch.done and not batch.retry else -1
    db.execute(
        "UPDATE reading SET path = ?, size = ?, mtime_ns = ?, error = ? WHERE id = ?",
        (task.raw_path, size, task.mtime_ns, batch.error, reading),
    )
    if replaces and batch.done and not batch.error:
        _retire(db, replaces, reading)
    return reading


def _insert(db: Store, statement: str, values: tuple[object, ...]) -> int:
    """RETURNING would set up a temporary table for each row."""
    return db.execute(statement, values).lastrowid or 0


def _add_thread(db: Store, agent: str, thread: Thread) -> tuple[int, int, bool]:
    """Its id, its family and whether it is new. What was seen earliest wins, in any order."""
    row = db.execute(
        "SELECT id, family, opened_at, cwd, parent, forked_from, metered FROM thread"
        " WHERE agent = ? AND native = ?",
        (agent, thread.native),
    ).fetchone()
    offered = (thread.opened_at, thread.cwd, thread.parent, thread.forked_from, thread.metered)
    if row is None:
        family = family_of(thread.forked_from or thread.native)
        return _insert(db, _THREAD, (agent, thread.native, *offered, family)), family, True

    first, second = sorted([row[2:], offered])
    merged = tuple(mine or other for mine, other in zip(first, second, strict=True))
    if merged != row[2:]:
        db.execute(
            "UPDATE thread SET project = iif(cwd = ?2, project, ''), opened_at = ?1, cwd = ?2,"
            " parent = ?3, forked_from = ?4, metered = ?5, session = NULL WHERE id = ?6",
            (*merged, row[0]),
        )
        unsettled.mark(db, [row[0]])
    return row[0], row[1], False


def add_placeholder(db: Store, agent: str, native: str) -> int:
    """A session of which only subagents have been seen."""
    id, _, _ = _add_thread(db, agent, Thread(native, clock.FOREVER, metered=False))
    db.execute("UPDATE thread SET session = id WHERE id = ?", (id,))
    return id


def family_of(native: str) -> int:
    return fingerprint(native) | 1  # Never 0, which marks keys that need no family.


def _store_thread(db: Store, agent: str, reading: int, rows: ThreadRows) -> None:
    thread, family, new = _add_thread(db, agent, rows.thread)
    db.executemany(
        _SIGHTING,
        [
            (thread, reading, r.relative * family, int(r.copied), *_columns(r))
            for r in rows.requests
        ],
    )
    if rows.whole:
        db.execute("DELETE FROM segment WHERE thread = ? AND reading = ?", (thread, reading))
    db.execute(
        "INSERT INTO segment VALUES (NULL, ?, ?, ?, ?, ?)",
        (thread, reading, rows.first_at, rows.last_at, rows.events),
    )
    if not new:
        # A response that is still being written keeps the time of its first line.
        (earliest,) = db.execute(
            "SELECT min(at) FROM json_each(?) AS sent CROSS JOIN sighting"
            " ON thread = ? AND reading = ? AND sighting.key = sent.value",
            (json.dumps([request.key for request in rows.requests]), thread, reading),
        ).fetchone()
        unsettled.mark_since(db, thread, min(rows.first_at, earliest or rows.first_at))


def _retire(db: Store, old: int, new: int) -> None:
    """Drop a file's earlier reading, for each thread where the new one lacks nothing of it."""
    db.execute("UPDATE reading SET replaces = NULL WHERE id = ?", (new,))
    covered = db.execute(
        """SELECT thread, :old FROM segment AS here WHERE reading = :new
        AND (SELECT position FROM reading WHERE id = :new)
            >= (SELECT position FROM reading WHERE id = :old)
        GROUP BY thread HAVING NOT EXISTS (
            SELECT key FROM sighting WHERE thread = here.thread AND reading = :old
            EXCEPT SELECT key FROM sighting WHERE thread = here.thread AND reading = :new)""",
        {"old": old, "new": new},
    ).fetchall()
    db.executemany("DELETE FROM sighting WHERE thread = ? AND reading = ?", covered)
    db.executemany("DELETE FROM segment WHERE thread = ? AND reading = ?", covered)
    unsettled.mark(db, [thread for thread, _ in covered])
