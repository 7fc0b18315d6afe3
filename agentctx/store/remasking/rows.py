"""Rewrites stored commands and titles, and wipes their old text from the store's files."""

import json
from contextlib import suppress
from typing import Any

import msgspec

from agentctx.core.events import Call
from agentctx.core.masking import masked
from agentctx.core.masking.commands import abridged_again
from agentctx.store import titles
from agentctx.store.damage import Damaged, unpack
from agentctx.store.database import TIMEOUT_SECONDS, Store, fact, set_fact, writing

STRIDE = 200  # Segments in one transaction, so that no other writer is kept waiting.


def rewrite(db: Store, name: str) -> bool:
    """Return whether no old text is left. Facts that begin with `name` record the progress."""
    if not fact(db, f"{name} vacuumed"):
        while _rewrite_some_segments(db, f"{name} reached"):
            pass
        with writing(db):
            _rewrite_parser_states(db)
            _rewrite_jobs(db)
            if titles.has_table(db):
                db.create_function("masked", 1, masked)
                db.execute("UPDATE title SET text = masked(text)")
        _vacuum(db)
        set_fact(db, f"{name} vacuumed", 1)
    return _empty_the_log(db)


def _rewrite_some_segments(db: Store, reached: str) -> bool:
    """Go on after the segment that the fact `reached` names. Return whether there may be more."""
    with writing(db):
        rows = db.execute(
            "SELECT id, thread, events FROM segment WHERE id > ? ORDER BY id LIMIT ?",
            (fact(db, reached) or 0, STRIDE),
        ).fetchall()
        threads = set()
        for id, thread, packed in rows:
            with suppress(Damaged):
                events = unpack(packed)
                if [each for each in events if isinstance(each, Call) and _abridge(each)]:
                    packed = msgspec.msgpack.encode(events)
                    db.execute("UPDATE segment SET events = ? WHERE id = ?", (packed, id))
                    threads.add((thread,))
        # Summaries quote commands, and what a daemon remembers of them goes by the revision.
        session = "(SELECT session FROM thread WHERE id = ?1)"
        db.executemany(f"DELETE FROM summary WHERE session = {session}", threads)
        db.executemany(
            f"UPDATE thread SET revision = revision + 1 WHERE id IN (?1, {session})", threads
        )
        if rows:
            set_fact(db, reached, rows[-1][0])
    return len(rows) == STRIDE


def _abridge(call: Call) -> bool:
    """Return whether the call has changed."""
    before = call.command
    if before and call.kind in ("shell", "poll"):
        call.command = abridged_again(before)
    return call.command != before


def _rewrite_parser_states(db: Store) -> None:
    """Abridge the calls that parsers hold while they wait for the output."""
    holding = "instr(state, CAST('shell' AS BLOB)) OR instr(state, CAST('poll' AS BLOB))"
    for id, packed in db.execute(f"SELECT id, state FROM reading WHERE {holding}").fetchall():
        with suppress(ValueError, msgspec.DecodeError):
            state = msgspec.msgpack.encode(_with_calls_abridged(msgspec.msgpack.decode(packed)))
            db.execute("UPDATE reading SET state = ? WHERE id = ?", (state, id))


def _with_calls_abridged(value: Any) -> Any:
    """Abridge each array that reads as a call. The store knows no parser's own types."""
    if isinstance(value, dict):
        return {key: _with_calls_abridged(each) for key, each in value.items()}
    if not isinstance(value, list):
        return value
    try:
        call = msgspec.convert(value, Call)
    except msgspec.ValidationError:
        return list(map(_with_calls_abridged, value))
    return call if _abridge(call) else value


def _rewrite_jobs(db: Store) -> None:
    for id, outcome in db.execute("SELECT rowid, outcome FROM run").fetchall():
        with suppress(ValueError):
            outcome = json.dumps(_with_texts_masked(json.loads(outcome)))
            db.execute("UPDATE run SET outcome = ? WHERE rowid = ?", (outcome, id))
    for id, error in db.execute("SELECT rowid, error FROM delivery WHERE error > ''").fetchall():
        db.execute("UPDATE delivery SET error = ? WHERE rowid = ?", (masked(error), id))


def _with_texts_masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_texts_masked(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_with_texts_masked, value))
    return masked(value) if isinstance(value, str) else value


def _vacuum(db: Store) -> None:
    db.execute("PRAGMA temp_store = FILE")  # Or the daemon would hold a copy of the whole store.
    try:
        db.execute("VACUUM")
    finally:
        db.execute("PRAGMA temp_store = MEMORY")


def _empty_the_log(db: Store) -> bool:
    """Return False if a reader still needs the log. No command should wait long for that."""
    db.execute("PRAGMA busy_timeout = 200")
    try:
        return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        db.execute(f"PRAGMA busy_timeout = {TIMEOUT_SECONDS * 1000}")
