"""Each call of a smart reader: sizes and ids, by which it is later joined to a transcript."""

import sqlite3
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agentctx.store.database import TIMEOUT_SECONDS, Store, opened
from agentctx.store.queries import Scope

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

WAIT = 2000  # Milliseconds. A reader's answer matters more than the record of it.


class ReaderCall(NamedTuple):
    at: int
    project: str
    tool: str  # read, log or search.
    path: str
    strategy: str
    returned: int  # Characters.
    native: int  # Characters that the agent's own tool would have returned.
    density: float  # Estimated tokens to a character, for both.
    call: int = 0  # The id of the call, as events have it, where the agent says it.
    digest: int = 0  # Of the call's arguments. It is 0 for a command line.
    schemas: int = 0  # Tokens in the tool list and the instructions that the agent was given.


def record(db: Store, look: ReaderCall, wait: int = WAIT) -> bool:
    """False if the store was busy for all of that time, or cannot be written."""
    db.execute(f"PRAGMA busy_timeout = {wait:d}")
    try:
        db.execute(f"INSERT INTO look VALUES (NULL{', ?' * len(look)})", look)
    except sqlite3.OperationalError:
        return False
    finally:
        db.execute(f"PRAGMA busy_timeout = {TIMEOUT_SECONDS * 1000}")
    return True


def record_soon(db: Store, store: Path, look: ReaderCall) -> None:
    """For a process that lives on: while an ingest is writing, the record waits in its place."""

    def later() -> None:
        with opened(store) as own:
            record(own, look, TIMEOUT_SECONDS * 1000)

    if not record(db, look, 10):
        _backlog().submit(later)


@cache
def _backlog() -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1)


def within(db: Store, scope: Scope) -> list[ReaderCall]:
    """Oldest first."""
    rows = db.execute(
        f"SELECT {', '.join(ReaderCall._fields)} FROM look WHERE at >= :since AND at < :until"
        " AND (:project IS NULL OR project = :project"
        " OR project IN (SELECT origin FROM thread WHERE project = :project)) ORDER BY id",
        scope._asdict(),
    )
    return list(map(ReaderCall._make, rows))
