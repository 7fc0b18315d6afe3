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


def record(db: Store, call: ReaderCall, wait: int = WAIT) -> bool:
    """Store the call. Return False if the store stays busy, or cannot be written."""
    db.execute(f"PRAGMA busy_timeout = {wait:d}")
    try:
        db.execute(f"INSERT INTO look VALUES (NULL{', ?' * len(call)})", call)
    except sqlite3.OperationalError:
        return False
    finally:
        db.execute(f"PRAGMA busy_timeout = {TIMEOUT_SECONDS * 1000}")
    return True


def record_soon(db: Store, store: Path, call: ReaderCall) -> None:
    """Store the call, in a thread if an ingest is writing. For a process that lives on."""

    def later() -> None:
        with opened(store) as own:
            record(own, call, TIMEOUT_SECONDS * 1000)

    if not record(db, call, 10):
        _backlog().submit(later)


@cache
def _backlog() -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1)


def within(db: Store, scope: Scope) -> list[ReaderCall]:
    """Return the calls in the scope, oldest first."""
    rows = db.execute(
        f"SELECT {', '.join(ReaderCall._fields)} FROM look WHERE at >= :since AND at < :until"
        " AND (:project IS NULL OR project = :project"
        " OR project IN (SELECT origin FROM thread WHERE project = :project)) ORDER BY id",
        scope._asdict(),
    )
    return list(map(ReaderCall._make, rows))
