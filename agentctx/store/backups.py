"""Verified copies of the store, of which a few are kept in a folder beside it."""

import re
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from agentctx.core import clock, files, locks
from agentctx.core.folders import backups_of, make_private
from agentctx.store.damage import CODES, Damaged, unpack

_NAME = re.compile(r"(\d{8}-\d{6})-([0-9a-f]{8})(?:-(format-\d+))?\.db")
_TIME = "%Y%m%d-%H%M%S"
LATEST = 2


class Backup(NamedTuple):
    at: int
    path: Path
    owner: str  # Which store it is of. One that is started anew is another.
    occasion: str  # Empty for the daily ones.


def listed(store: Path) -> list[Backup]:
    """Return the store's backups, the latest first."""
    found = []
    for path in backups_of(store).glob("*.db"):
        if named := _NAME.fullmatch(path.name):
            at = datetime.strptime(named[1], _TIME).replace(tzinfo=UTC).timestamp()
            found.append(Backup(int(at * 1000), path, named[2], named[3] or ""))
    return sorted(found, reverse=True)


def owner_of(db: sqlite3.Connection, schema: str = "main") -> str:
    row = db.execute(f"SELECT value FROM {schema}.fact WHERE name = 'identity'").fetchone()
    return f"{row[0] % 2**32:08x}" if row else "0" * 8


def of_other_stores(db: sqlite3.Connection, store: Path) -> list[Backup]:
    """Return the backups of an earlier store in this place, whose history this one may lack."""
    if not (found := listed(store)):
        return []
    merged = db.execute("SELECT substr(name, 8) FROM fact WHERE name GLOB 'merged *'")
    known = {owner_of(db), *(owner for (owner,) in merged)}
    return [each for each in found if each.owner not in known]


@contextmanager
def turn(store: Path) -> Iterator[None]:
    """Keep other processes from making or changing the store's backups."""
    make_private(folder := backups_of(store))
    with locks.holding(folder):
        for draft in folder.glob(".agentctx-*"):  # Of a process that was killed.
            if draft.is_dir():
                shutil.rmtree(draft)
            else:
                draft.unlink()
        yield


def keep(db: sqlite3.Connection, store: Path, occasion: str = "") -> Path:
    """Add a backup, and then drop those that are no longer needed. Call it within `turn`."""
    time = clock.local(clock.now(), UTC).strftime(_TIME)
    path = backups_of(store) / ("-".join(filter(None, (time, owner_of(db), occasion))) + ".db")
    write(db, path)
    others = of_other_stores(db, store)
    ours = [each for each in listed(store) if each not in others]
    for each in set(ours) - _wanted(ours):
        if each.path != path:
            each.path.unlink()
    return path


def write(db: sqlite3.Connection, path: Path) -> None:
    """Write a consistent copy as one file, which takes the path's place once it is verified."""
    with files.drafting(path, 0o600) as draft, closing(sqlite3.connect(draft)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        db.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        verify(copy)


def verify(db: sqlite3.Connection) -> None:
    """Raise `sqlite3.DatabaseError` unless the structure and every stored event can be read."""
    if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise Damaged(verdict.splitlines()[-1])
    if db.execute("PRAGMA user_version").fetchone()[0]:
        for (packed,) in db.execute("SELECT events FROM segment"):
            unpack(packed)  # SQLite does not look inside a value,
        for _ in db.execute("SELECT * FROM thread"):
            pass  # nor at whether text is UTF-8.


def _wanted(backups: list[Backup]) -> set[Backup]:
    """Return the latest two, the first of this month and the last, and the last migration's."""
    daily = [each for each in backups if not each.occasion]
    months = {clock.local(each.at, UTC).strftime("%Y%m"): each for each in daily}
    migrations = [each for each in backups if each.occasion]
    return {*daily[:LATEST], *list(months.values())[:LATEST], *migrations[:1]}


def amend(store: Path, change: Callable[[sqlite3.Connection], None]) -> None:
    """Make a change that is about privacy in every backup too. One that is damaged is deleted."""
    if not listed(store):
        return
    with turn(store):
        for each in listed(store):
            try:
                with files.drafting(each.path) as draft:
                    shutil.copyfile(each.path, draft)
                    with closing(sqlite3.connect(draft, isolation_level=None)) as db:
                        change(db)
                        db.execute("VACUUM")
                        db.execute("PRAGMA journal_mode = DELETE")
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode & 0xFF not in CODES:
                    raise
                each.path.unlink()


def set_aside(store: Path) -> list[Path]:
    """Return the damaged stores that were moved out of this one's way."""
    found = (folder / store.name for folder in store.parent.glob("damaged-*"))
    return sorted(filter(Path.is_file, found))
