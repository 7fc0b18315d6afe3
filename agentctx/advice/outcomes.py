"""Keeps replayed outcomes in the cache folder, so that a command does not replay the same days.

The file holds only digests and numbers. If it cannot be used, the days are replayed.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from agentctx.audit.whatif.replay import Outcome
from agentctx.core.folders import make_private

MOST = 5000  # Days. Those that were written longest ago make room.
_TABLE = "CREATE TABLE IF NOT EXISTS day (name BLOB UNIQUE, outcomes BLOB)"

Outcomes = dict[bytes, Outcome]  # One day's, by a digest of the scenario.
_decode = msgspec.msgpack.Decoder(Outcomes).decode


class OutcomeFile:
    """A day's name is a digest of all that its outcomes depend on. `close` writes what is new."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._changed: dict[bytes, Outcomes] = {}

    def read(self, names: list[bytes]) -> dict[bytes, Outcomes]:
        found = {}
        with self._unless_unusable(), self._opened() as db:
            for name in names:
                for (packed,) in db.execute("SELECT outcomes FROM day WHERE name = ?", [name]):
                    found[name] = _decode(packed)
        return found

    def note(self, name: bytes, outcomes: Outcomes) -> None:
        self._changed[name] = outcomes

    def close(self) -> None:
        if self._changed:
            with self._unless_unusable(), self._opened() as db:
                rows = [
                    (name, msgspec.msgpack.encode(each)) for name, each in self._changed.items()
                ]
                db.executemany("INSERT OR REPLACE INTO day VALUES (?, ?)", rows)
                db.execute("DELETE FROM day WHERE rowid <= last_insert_rowid() - ?", [MOST])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        make_private(self._path.parent)
        with closing(sqlite3.connect(self._path, timeout=0.2)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute(_TABLE)
            yield db

    @contextmanager
    def _unless_unusable(self) -> Iterator[None]:
        with suppress(OSError, OverflowError):
            try:
                yield
            except sqlite3.OperationalError:  # It is busy, read-only or on a full disk.
                pass
            except (sqlite3.DatabaseError, msgspec.DecodeError, TypeError):
                self._path.unlink()
