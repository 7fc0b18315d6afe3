"""Stores batches. A batch's rows and its bookmark always share a transaction."""

import json
from operator import attrgetter

from msgspec.structs import replace

from agentctx.core import clock
from agentctx.core.batches import Batch, Task, ThreadRows
from agentctx.core.events import Thread
from agentctx.store import dirty, hidden_ids, learned_prices, quotas, rereading, titles
from agentctx.store.database import Store

_COMMON = (
    "seq, at, key, model, input, cache_read, cache_write, cache_write_1h, output, tier, branch,"
    " visible, purpose, counters, expected_output"
)
_RARE = "searches, last_pass, own, unlogged_summary, unlogged_searches, cwd"
_common, _rare = attrgetter(*_COMMON.split(", ")), attrgetter(*_RARE.split(", "))
_ONE = "thread = ? AND reading = ? AND key = ?"
# One response spans several lines, each with its usage so far, and polls can fall between them.
_SIGHTING = f"""
    INSERT INTO sighting (counted, thread, reading, family, copied, {_COMMON})
    VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET
        input = max(input, excluded.input), cache_read = max(cache_read, excluded.cache_read),
        cache_write = max(cache_write, excluded.cache_write),
        cache_write_1h = max(cache_write_1h, excluded.cache_write_1h),
        output = max(output, excluded.output), visible = max(visible, excluded.visible),
        tier = max(tier, excluded.tier), purpose = max(purpose, excluded.purpose),
        counters = excluded.counters, expected_output = excluded.expected_output
"""
_GROW = f"""
    UPDATE sighting SET {", ".join(f"{name} = max({name}, ?)" for name in _RARE.split(", "))}
    WHERE {_ONE}
"""
# A line that lists the response's passes has the final word: another model may have taken over.
_RESET = f"""
    UPDATE sighting SET model = ?, input = 0, cache_read = 0, cache_write = 0, cache_write_1h = 0,
        output = 0 WHERE {_ONE}
"""
_READING = """
    INSERT INTO reading (agent, parser, replaces, supersedes, size, mtime_ns, position, seal, state)
    VALUES (?, ?, ?, ?, -1, 0, 0, 0, x'')
"""
_DESCRIBED = "opened_at, cwd, parent, forked_from, metered, remote"
_described = attrgetter(*_DESCRIBED.split(", "))
_THREAD = f"""
    INSERT INTO thread (agent, native, {_DESCRIBED}, family, checkout, project, dirty, revision)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, '', '', 1, 0)
"""


def store(db: Store, task: Task, batch: Batch, parser: int) -> int:
    """Store the batch, and return the reading that the task's next batch belongs to."""
    reading, replaces = task.reading, None
    if reading is None or batch.restart:
        if replaces := reading:
            db.execute("UPDATE reading SET path = NULL WHERE id = ?", (reading,))
        reading = _insert(db, _READING, (task.agent, parser, replaces, batch.supersedes))
    else:
        (replaces,) = db.execute("SELECT replaces FROM reading WHERE id = ?", (reading,)).fetchone()
    for rows in batch.threads:
        _store_thread(db, task.agent, reading, rows)
    if batch.titles:
        titles.keep(db, task.agent, batch.titles)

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
        rereading.retire(db, reading)
    return reading


def _insert(db: Store, statement: str, values: tuple[object, ...]) -> int:
    """Insert a row, and return its id. RETURNING would set up a temporary table each time."""
    return db.execute(statement, values).lastrowid or 0


def add_thread(db: Store, agent: str, thread: Thread) -> tuple[int, int, bool]:
    """Store the thread, and return its id, its family and whether it is new.

    What was seen earliest wins, in any order.
    """
    hidden_ids.recall(db, agent, (thread.native, thread.parent, thread.forked_from))
    row = db.execute(
        f"SELECT id, family, {_DESCRIBED} FROM thread WHERE agent = ? AND native = ?",
        (agent, thread.native),
    ).fetchone()
    offered = _described(thread)
    if row is None:
        family = family_of(thread.forked_from or thread.parent or thread.native)
        return _insert(db, _THREAD, (agent, thread.native, *offered, family)), family, True

    if hidden_ids.is_hidden(thread.forked_from):  # By a parser's state. It may be back by now.
        offered = _described(replace(thread, forked_from=row[5] or thread.forked_from))
    first, second = sorted([row[2:], offered])
    merged = tuple(mine or other for mine, other in zip(first, second, strict=True))
    if merged != row[2:]:
        db.execute(
            "UPDATE thread SET project = iif(cwd = ?2, project, ''), session = NULL,"
            f" ({_DESCRIBED}) = (?1, ?2, ?3, ?4, ?5, ?6) WHERE id = ?7",
            (*merged, row[0]),
        )
        dirty.mark(db, [row[0]])
    return row[0], row[1], False


def add_placeholder(db: Store, agent: str, native: str) -> int:
    """Add a session of which only subagents have been seen, and return its id."""
    id, _, _ = add_thread(db, agent, Thread(native, clock.FOREVER, metered=False))
    db.execute("UPDATE thread SET session = id WHERE id = ?", (id,))
    return id


def family_of(native: str) -> int:
    return hidden_ids.own_number(native) | 1  # Never 0, which marks keys that need no family.


def _store_thread(db: Store, agent: str, reading: int, rows: ThreadRows) -> None:
    thread, family, new = add_thread(db, agent, rows.thread)
    if rows.quotas:
        quotas.keep(db, agent, thread, rows.quotas)
        dirty.mark_since(db, thread, min(each.first_at for each in rows.quotas))
    if not rows.last_at:
        return  # An ancestor that is only named, or nothing but readings.
    requests = rows.requests
    if not new and (final := [(r.model, thread, reading, r.key) for r in requests if r.last_pass]):
        db.executemany(_RESET, final)
    db.executemany(
        _SIGHTING,
        [
            (thread, reading, family if r.relative else 0, int(r.copied), *_common(r))
            for r in requests
        ],
    )
    if rare := [(*_rare(r), thread, reading, r.key) for r in requests if any(_rare(r))]:
        db.executemany(_GROW, rare)
    if rows.costs:
        learned_prices.keep_records(db, thread, rows.costs)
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
        dirty.mark_since(db, thread, min(rows.first_at, earliest or rows.first_at))
