"""Marks the rows that have changed since the last `recompute`."""

from collections.abc import Iterable, Mapping

from agentctx.core.clock import BUCKET
from agentctx.store.database import Store

THREADS = "(SELECT id FROM thread WHERE dirty = 1)"
# The join's order is fixed, so that only the ends of long threads are read.
SIGHTINGS = """
    (SELECT id, dirty_since FROM thread WHERE dirty = 1)
    CROSS JOIN sighting AS one INDEXED BY sighting_time ON thread = id AND at >= dirty_since
"""


def mark(db: Store, threads: Iterable[int]) -> None:
    """Mark all rows of these threads as dirty."""
    db.executemany(
        "UPDATE thread SET dirty = 1, dirty_since = 0 WHERE id = ?", [(id,) for id in threads]
    )


def mark_where(db: Store, condition: str, terms: Mapping[str, object] | None = None) -> None:
    db.execute(f"UPDATE thread SET dirty = 1, dirty_since = 0 WHERE {condition}", terms or {})


def mark_since(db: Store, thread: int, at: int) -> None:
    """Mark the thread's rows as dirty, from the start of that time's rollup."""
    db.execute(
        "UPDATE thread SET dirty_since = iif(dirty, min(dirty_since, ?1), ?1), dirty = 1"
        " WHERE id = ?2",
        (at - at % BUCKET, thread),
    )
