"""Applies today's masking rules to what was stored under earlier ones.

The transcripts may be gone, so the stored commands themselves are rewritten. Each step is recorded
in the `fact` table, and one that is interrupted is taken up by whoever opens the store next.
"""

import sqlite3
from contextlib import suppress
from pathlib import Path

from agentctx.core import locks
from agentctx.core.folders import Folders
from agentctx.store import backups
from agentctx.store.database import ReadOnly, Store, fact, set_fact, writing

VERSION = 1  # Raise this when `core/masking` masks more, or keeps less of a command.

_DONE = "masking"  # The version of the rules that the whole store follows.


def bring_up_to_date(db: Store, store: Path, folders: Folders) -> None:
    """Rewrite the store and the files beside it, unless they follow today's rules already.

    A damaged store or a full disk is left for the caller's own work to run into and report.
    """
    with suppress(sqlite3.DatabaseError, OSError):
        if isinstance(db, ReadOnly) or (fact(db, _DONE) or 0) >= VERSION:
            return
        backups.amend(store, in_copy)
        with locks.opened(f"{store}.lock") as lock:
            if lock.acquire() and _rewrite(db, folders):
                _finish(db)


def in_copy(db: Store) -> None:
    """Rewrite a backup, or a store that is to be merged, which no other process has open."""
    if (fact(db, _DONE) or 0) < VERSION:
        from agentctx.store.remasking import rows

        rows.rewrite(db, f"{_DONE} {VERSION}")
        _finish(db)


def _finish(db: Store) -> None:
    with writing(db):
        db.execute("DELETE FROM fact WHERE name LIKE ?", (f"{_DONE}%",))
        set_fact(db, _DONE, VERSION)


def _rewrite(db: Store, folders: Folders) -> bool:
    """Return whether it is all done. The rules take time to load, so a new store is spared them."""
    is_empty = not db.execute("SELECT 1 FROM reading UNION ALL SELECT 1 FROM run").fetchone()
    if is_empty and not any(map(Path.exists, (folders.digests, folders.alerts))):
        return True
    if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        return False
    from agentctx.store.remasking import files, rows

    files.rewrite(folders)
    return rows.rewrite(db, f"{_DONE} {VERSION}")
