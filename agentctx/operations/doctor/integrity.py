"""Checks that the store can be used, without creating, migrating or writing to it."""

import os
import shlex
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC
from pathlib import Path

from agentctx.client import daemon_process
from agentctx.core import clock, locks
from agentctx.core.folders import APPLICATION_ID, backups_of
from agentctx.core.formats import plural
from agentctx.core.git.repository import stamp
from agentctx.operations.doctor.finding import Finding
from agentctx.store import backups, database, queries
from agentctx.store.migrations import STEPS

TIMEOUT_SECONDS = 3.0  # Seconds to wait for a writer.
ROOM = 50 << 20  # Bytes.
_RESCUE = "Run `agentctx store rescue --yes`, which gets back all that can be read."


def files(store: Path) -> list[Path]:
    named = (Path(f"{store}{end}") for end in ("", "-wal", "-shm", ".lock"))
    return [path for path in named if os.path.exists(path)]


def reading(store: Path) -> closing[sqlite3.Connection]:
    """Open the store so that its files stay as they are.

    A writer folds the log into the file as it closes, and a reader leaves a new log behind.
    """
    writable = os.access(store, os.W_OK) and os.access(store.parent, os.W_OK)
    how = "mode=ro" if os.path.exists(f"{store}-wal") else "mode=rw" if writable else "immutable=1"
    return closing(sqlite3.connect(f"{store.as_uri()}?{how}", uri=True, timeout=TIMEOUT_SECONDS))


def examine(store: Path) -> Finding:
    folder = next(each for each in store.parents if os.path.exists(each))
    if not folder.is_dir() or (os.path.exists(store) and not store.is_file()):
        obstacle = store if folder.is_dir() else folder
        return Finding("fail", f"{obstacle} is in the way of the store.", "Move it away.")
    if closed := [p for p in (folder, *files(store)) if _is_closed(p)]:
        names = shlex.join(map(str, closed))
        remedy = f"Run `chmod u+rwX {names}`, or `chown` if that is refused."
        return Finding("fail", f"{closed[-1]} is read-only, or not yours.", remedy)
    if (free := shutil.disk_usage(folder).free) < ROOM:
        return Finding("fail", f"Only {free / 1e6:.0f} MB are free in {folder}.", "Make room.")
    if database.was_emptied(store):
        return _damaged(store, "it has been cut to nothing")
    if not store.exists() and backups.listed(store):
        return Finding("fail", f"{store} is gone, but it has backups.", _RESCUE)
    if not store.exists() or not store.stat().st_size:
        return Finding("ok", f"There is none yet. The first report makes {store}.")
    try:
        with reading(store) as db:
            state = _contents(db, store)
        return (state.status == "ok" and _contention(store)) or state
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            remedy = f"Close it. `lsof {shlex.quote(str(store))}` names it."
            return Finding("fail", f"Another program keeps {store} locked.", remedy)
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            return _damaged(store, str(error))
        return Finding("fail", f"Cannot use {store}: {error}.", "Check its permissions and disk.")


def _is_closed(path: Path) -> bool:
    """Return whether access is refused. SQLite's files come and go, so the file must stay put."""
    before = stamp(path)
    return not os.access(path, os.R_OK | os.W_OK) and before is not None and stamp(path) == before


def _contents(db: sqlite3.Connection, store: Path) -> Finding:
    version, owner, tables = db.execute(
        "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if tables and owner != APPLICATION_ID:
        if not owner and database.has_our_tables(db):
            return _damaged(store, "its header is missing, as after a dump")
        remedy = "Move it, or give AGENTCTX_AUDIT_DB another path."
        return Finding("fail", f"{store} is another program's database.", remedy)
    if version > len(STEPS):
        found = f"{store} has format {version}, and this agentctx reads up to {len(STEPS)}."
        return Finding("fail", found, "Upgrade agentctx.")
    backups.verify(db)
    if version and backups.of_other_stores(db, store):
        found = "The store was started anew, and older history is only in its backups."
        return Finding("warn", found, f"{_RESCUE} Or delete {backups_of(store)}.")
    held = plural(queries.stored_requests(db) if version else 0, "request")
    kept = backups.listed(store)
    last = f"Last backup: {clock.local(kept[0].at, UTC):%Y-%m-%d}." if kept else "No backup yet."
    return Finding("ok", f"Intact: {held} in {store.stat().st_size / 1e6:,.1f} MB. {last}")


def _contention(store: Path) -> Finding | None:
    """Return a finding if agentctx hogs the store. Raise SQLite's error if another program does."""
    if os.path.exists(f"{store}.lock"):
        with locks.opened(f"{store}.lock") as lock:
            note = lock.note()
            if not daemon_process.eventually(lambda: lock.acquire(shared=True), TIMEOUT_SECONDS):
                if lock.note() != note:
                    return None  # It is busy with a long history, and getting on.
                found = (
                    f"An agentctx process holds it, and made no progress in {TIMEOUT_SECONDS:g} s."
                )
                remedy = "If one is suspended, resume or end it; ending it loses nothing."
                return Finding("warn", found, remedy)
    with closing(sqlite3.connect(store, timeout=TIMEOUT_SECONDS, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("ROLLBACK")
    return None


def _damaged(store: Path, how: str) -> Finding:
    return Finding("fail", f"{store} is damaged ({how}). It was left as it is.", _RESCUE)
