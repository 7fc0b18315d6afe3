"""Makes a sound store of all the history that can still be read in a damaged or dumped one."""

import mmap
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from agentctx.core.clock import FOREVER
from agentctx.store import database
from agentctx.store.damage import unpack
from agentctx.store.database import Store, writing
from agentctx.store.pages import Pages

LOST = "rescued-"  # Begins the id of a thread whose own row is lost.
# The tables that cannot be worked out again. No two have the same shape, and nor has an index.
_TABLES = (
    "thread reading sighting segment forgetting forgotten look repository cost_record fact"
    " quota exclusion title"
)
_TYPES = {"INTEGER": int, "BOOLEAN": int, "VARCHAR": str, "BLOB": bytes, "FLOAT": int | float}
_MEND = f"""
    DELETE FROM sighting WHERE at NOT BETWEEN 1 AND {FOREVER}
        OR min(input, cache_read, cache_write, cache_write_1h, output) < 0
        OR max(input, cache_read, cache_write, cache_write_1h, output) > 1e8;
    DELETE FROM forgotten WHERE abs(key / 1e9) < 1 OR (family != 0 AND abs(family / 1e9) < 1);
    UPDATE sighting SET counters = key WHERE family != 0;
    UPDATE thread SET origin = project WHERE origin = '';
    INSERT OR IGNORE INTO repository SELECT origin, '', '', 0, 0, 0 FROM thread WHERE origin != '';
    INSERT OR IGNORE INTO thread (id, agent, native, opened_at, cwd, parent, forked_from, metered,
        family, checkout, project, dirty, revision)
    SELECT thread, coalesce((SELECT agent FROM reading WHERE id = reading), ''),
        '{LOST}' || lower(hex(min(key))), {FOREVER - 1}, '', '', '', 1, 0, '', '', 1, 0
    FROM sighting GROUP BY thread
"""


class _Shape(NamedTuple):
    """A table's columns, in the order in which its records hold them."""

    table: str
    names: list[str]
    types: list[Any]
    has_row_ids: bool
    fewest: int  # A record lacks the columns that were added after it was written.

    def fits(self, row: int | None, values: list[Any]) -> bool:
        return (
            self.has_row_ids == (row is not None)
            and self.fewest <= len(values) <= len(self.names)
            and all(map(isinstance, values, self.types))
        )


def salvage(damaged: Path, into: Path) -> None:
    """Write a new store. The damaged file and its log are only read."""
    with damaged.open("rb") as file:
        if file.read(64).lstrip().upper().startswith((b"PRAGMA", b"BEGIN", b".DBCONFIG")):
            _load(damaged, loaded := into.with_name(f"{into.name}-loaded"))
            damaged = loaded
    with database.opened(into) as db, writing(db):
        db.execute("DELETE FROM fact")
        if damaged.stat().st_size or Path(f"{damaged}-wal").exists():
            _insert(db, damaged)
        for statement in _MEND.split(";"):
            db.execute(statement)


def _load(dump: Path, into: Path) -> None:
    """Run as much as can be run of the SQL that `.dump` or `.recover` printed."""
    with closing(sqlite3.connect(into, isolation_level=None)) as db:
        db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        statement = ""
        with dump.open(errors="replace") as lines:
            for line in lines:
                statement += "" if line.startswith((".", "ROLLBACK")) and not statement else line
                if line.rstrip().endswith(";") and sqlite3.complete_statement(statement):
                    with suppress(sqlite3.Error, ValueError):
                        db.execute(statement)
                    statement = ""
        db.commit()


def _insert(db: Store, damaged: Path) -> None:
    shapes, log = [_shape(db, table) for table in _TABLES.split()], Path(f"{damaged}-wal")
    with damaged.open("rb") as file:
        data = damaged.stat().st_size and mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    for row, values in Pages(data or b"", log.read_bytes() if log.exists() else b"").records():
        if not (shape := next((each for each in shapes if each.fits(row, values)), None)):
            continue
        if shape.names[0] == "id":
            values[0] = row
        with suppress(sqlite3.DatabaseError, OverflowError):
            if shape.table == "segment":
                unpack(values[-1])
            names, marks = ", ".join(shape.names[: len(values)]), ", ".join("?" * len(values))
            db.execute(f"INSERT OR IGNORE INTO {shape.table} ({names}) VALUES ({marks})", values)


def _shape(db: Store, table: str) -> _Shape:
    query = 'SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_info(?)'
    columns = db.execute(query, (table,)).fetchall()
    (sql,) = db.execute("SELECT sql FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    if without_ids := "WITHOUT ROWID" in sql:
        columns.sort(key=lambda column: column[4] or len(sql))
    types = [
        type(None) if name == "id" else _TYPES[kind] if required else _TYPES[kind] | None
        for name, kind, required, _, _ in columns
    ]
    fewest = sum(default is None for _, _, _, default, _ in columns)
    return _Shape(table, [column[0] for column in columns], types, not without_ids, fewest)
