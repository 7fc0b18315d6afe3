"""Keeps replayed outcomes in the cache folder, so that a command does not replay the same days.

The file holds only digests and numbers. If it cannot be used, the days are replayed.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from hashlib import blake2b
from pathlib import Path

import msgspec

from agentctx.audit.whatif.replay import Outcome
from agentctx.core.folders import make_private

MOST = 200_000  # Outcomes. The oldest make room.
_TABLE = "CREATE TABLE IF NOT EXISTS outcome (key BLOB UNIQUE, value BLOB)"
_decode = msgspec.msgpack.Decoder(tuple[int | float, ...]).decode

Wanted = tuple[str, Callable[[], Outcome]]  # All that an outcome depends on, and its replay.


def recalled(file: Path, wanted: Sequence[Wanted]) -> list[Outcome]:
    """Return each outcome from the file, or else replay it and keep it there."""
    keys = [blake2b(ascii(name).encode(), digest_size=16).digest() for name, _ in wanted]
    known: dict[bytes, Outcome] = {}
    _use(file, partial(_read, keys, known))
    new = {key: replay() for key, (_, replay) in zip(keys, wanted, strict=True) if key not in known}
    if new:
        _use(file, partial(_write, new))
    return [new[key] if key in new else known[key] for key in keys]


def _read(keys: list[bytes], found: dict[bytes, Outcome], db: sqlite3.Connection) -> None:
    for key in keys:
        for (value,) in db.execute("SELECT value FROM outcome WHERE key = ?", [key]):
            found[key] = Outcome(*_decode(value))  # type: ignore[arg-type]


def _write(new: dict[bytes, Outcome], db: sqlite3.Connection) -> None:
    rows = [(key, msgspec.msgpack.encode(each.values())) for key, each in new.items()]
    db.executemany("INSERT OR REPLACE INTO outcome VALUES (?, ?)", rows)
    db.execute("DELETE FROM outcome WHERE rowid <= last_insert_rowid() - ?", [MOST])


def _use(file: Path, act: Callable[[sqlite3.Connection], None]) -> None:
    with suppress(OSError, OverflowError):
        try:
            make_private(file.parent)
            with closing(sqlite3.connect(file, timeout=0.2)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute(_TABLE)
                act(db)
        except sqlite3.OperationalError:  # It is busy, read-only or on a full disk.
            pass
        except (sqlite3.DatabaseError, msgspec.DecodeError, TypeError):
            file.unlink()
