"""Opens the store, brings its schema up to date, and explains what can go wrong with it."""

import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from agentctx.core import locks
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import APPLICATION_ID, make_private
from agentctx.store.damage import CODES, Damaged
from agentctx.store.migrations import STEPS

TIMEOUT_SECONDS = 60  # For another writer to finish.
ROOM = 1 << 20  # Bytes. With less than this free, a write that failed is put down to the disk.
SMALLEST = 512  # Bytes. SQLite has no smaller page.
RESCUE = (
    "It was left as it is. To build a new store from all that can be read of it, its backups and "
    "the transcripts, run:\n  agentctx store rescue --yes"
)

Store = sqlite3.Connection


class ReadOnly(sqlite3.Connection):
    """A store that can only be read. Reports answer from it, and say that it may be behind."""


@contextmanager
def opened(path: Path, may_migrate: Callable[[int], None] | None = None) -> Iterator[Store]:
    """Open the store, made or migrated if need be. `may_migrate` raises to keep the old format."""
    make_private(path.parent)
    try:
        if not path.exists() or path.stat().st_size < SMALLEST:
            _create(path)
        with _connected(path) as db:
            if (version := _version(db, path)) < len(STEPS):
                if isinstance(db, ReadOnly):
                    raise AgentctxError(read_only(path))
                if version and may_migrate:
                    may_migrate(len(STEPS))
                _back_up_and_migrate(db, path)
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("PRAGMA journal_size_limit = 8000000")
            db.execute("PRAGMA cache_size = -24000")
            db.execute("PRAGMA temp_store = MEMORY")
            yield db
    except sqlite3.DatabaseError as error:
        if explanation := _explain(error, path):
            raise AgentctxError(explanation) from error
        raise
    except PermissionError as error:
        raise AgentctxError(
            f"Cannot use {error.filename}: {error.strerror}. Check its owner and permissions."
        ) from error


def was_emptied(path: Path) -> bool:
    """Return whether the file has been cut to nothing. Its lock file shows that it was in use."""
    return path.is_file() and path.stat().st_size < SMALLEST and os.path.exists(f"{path}.lock")


def _create(path: Path) -> None:
    with locks.holding(path.parent):  # Or another process would take the new file for a cut one.
        if was_emptied(path):
            raise Damaged("it has been cut to nothing")
        os.close(os.open(path, os.O_CREAT, 0o600))
        with _connected(path) as db:
            if not isinstance(db, ReadOnly) and _version(db, path) == 0:
                migrate(db)


@contextmanager
def _connected(path: Path) -> Iterator[Store]:
    if os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK):
        with closing(sqlite3.connect(path, timeout=TIMEOUT_SECONDS, isolation_level=None)) as db:
            yield db
        return
    # A reader needs the log's files. Where it cannot make them, it must do without locks.
    before, locking = path.stat(), os.path.exists(f"{path.resolve()}-wal")
    uri = f"{path.absolute().as_uri()}?{'mode=ro' if locking else 'immutable=1'}"
    db = sqlite3.connect(uri, TIMEOUT_SECONDS, isolation_level=None, factory=ReadOnly, uri=True)
    try:
        yield db
    finally:
        db.close()
        if not locking and path.stat().st_mtime_ns != before.st_mtime_ns:
            raise AgentctxError(f"The store {path} changed while it was being read. Try again.")


@contextmanager
def writing(db: Store) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@contextmanager
def snapshot(db: Store) -> Iterator[None]:
    """Let the block's queries all see one state, whatever is ingested meanwhile."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN")
    with db:
        yield


def fact(db: Store, name: str) -> int | None:
    row = db.execute("SELECT value FROM fact WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def set_fact(db: Store, name: str, value: int) -> None:
    db.execute("INSERT OR REPLACE INTO fact VALUES (?, ?)", (name, value))


def _version(db: Store, path: Path) -> int:
    version, owner, tables = db.execute(
        "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if tables and owner != APPLICATION_ID:
        if not owner and has_our_tables(db):
            raise Damaged("its header is missing, as after a dump")
        raise AgentctxError(
            f"{path} is another program's database, and was left as it is. Move it, or give "
            "AGENTCTX_AUDIT_DB another path."
        )
    refuse_newer(path, version)
    return int(version)


def refuse_newer(path: Path, version: int) -> None:
    if version > len(STEPS):
        raise AgentctxError(
            f"{path} was written by a newer agentctx (format {version}; this one reads up to "
            f"{len(STEPS)}). Nothing was changed. Upgrade agentctx to use it."
        )


def has_our_tables(db: Store) -> bool:
    query = "SELECT count(*) FROM sqlite_master WHERE name IN ('sighting', 'segment', 'rollup')"
    return bool(db.execute(query).fetchone()[0] == 3)


def _back_up_and_migrate(db: Store, path: Path) -> None:
    from agentctx.store import backups

    with backups.turn(path):
        if 0 < (version := _version(db, path)) < len(STEPS):
            backups.keep(db, path, f"format-{version}")
        migrate(db)


def migrate(db: Store) -> None:
    """Take the steps that the store lacks, all in one transaction."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            # This pragma ignores the busy timeout when two processes create the store at once.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    with writing(db):
        for step in STEPS[db.execute("PRAGMA user_version").fetchone()[0] :]:
            for statement in step.split(";"):
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(STEPS)}")


def _explain(error: sqlite3.DatabaseError, path: Path) -> str | None:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    # Python reports text that is not UTF-8 without a code, and we store no such text.
    if code in CODES or "decode to UTF-8" in str(error):
        return f"The store {path} is damaged ({str(error)[:200]}). {RESCUE}"
    if code == sqlite3.SQLITE_BUSY:
        waited = f"{TIMEOUT_SECONDS} s"
        return f"Another program has kept {path} locked for {waited}. Close it and try again."
    if code == sqlite3.SQLITE_READONLY:
        return read_only(path)
    if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        if code == sqlite3.SQLITE_FULL or shutil.disk_usage(path.parent).free < ROOM:
            return f"The disk that holds {path} is full. What is stored is safe. Make room on it."
        return f"Cannot use the store {path}: {error}. Check its permissions and the free space."
    return None


def read_only(path: Path) -> str:
    return f"The store {path} is read-only. Check its permissions, and how its disk is mounted."
