"""Drops a file's earlier readings once a new reading has made them needless."""

from agentctx.store import dirty, read_offsets
from agentctx.store.database import Store

_COVERED = """
    SELECT thread FROM segment AS here WHERE reading = :new
    AND (SELECT position FROM reading WHERE id = :new)
        >= (SELECT position FROM reading WHERE id = :old)
    GROUP BY thread HAVING NOT EXISTS (
        SELECT key FROM sighting WHERE thread = here.thread AND reading = :old
        EXCEPT SELECT key FROM sighting WHERE thread = here.thread AND reading = :new)
"""
_ALL = "SELECT DISTINCT thread FROM segment WHERE reading = :old"
# Other threads' copies of the dropped requests may have to be counted in their place.
_OTHER_COPIES = """
    id IN (SELECT other.thread FROM sighting AS one JOIN sighting AS other USING (key)
        WHERE one.thread = :thread AND one.reading = :old AND other.thread != :thread
        AND one.key NOT IN (SELECT key FROM sighting WHERE thread = :thread AND reading = :new))
"""
_SPENT_SKIM = """
    DELETE FROM reading WHERE id = :old AND parser < 0
    AND NOT EXISTS (SELECT 1 FROM segment WHERE reading = :old)
"""
_OVERTAKEN_SKIMS = f"""
    SELECT DISTINCT skim.thread, skim.reading FROM {dirty.THREADS} AS changed
    CROSS JOIN segment AS skim ON skim.thread = changed.id
    CROSS JOIN reading ON reading.id = skim.reading AND parser < 0
    WHERE EXISTS (
        SELECT 1 FROM segment AS whole CROSS JOIN reading ON reading.id = whole.reading
        WHERE whole.thread = skim.thread AND parser > 0 AND whole.last_at >= skim.last_at)
    AND NOT EXISTS (
        SELECT key, output FROM sighting WHERE thread = skim.thread AND reading = skim.reading
        EXCEPT SELECT key, output FROM sighting CROSS JOIN reading ON reading.id = reading
        WHERE thread = skim.thread AND parser > 0)
"""


def retire_skims(db: Store) -> None:
    """Drop a thread's skim where a full reading from elsewhere, such as a merge, lacks nothing."""
    if read_offsets.has_skims(db):
        for thread, skim in db.execute(_OVERTAKEN_SKIMS).fetchall():
            _drop(db, thread, skim)


def retire(db: Store, new: int) -> None:
    """Drop the earlier rows of each thread for which the finished reading `new` lacks nothing.

    Where a corrected parser has read the very same bytes again, all the earlier rows go: what it
    no longer finds was a mistake. Readings that were cut short pass their duty on.
    """
    link = "SELECT replaces, supersedes FROM reading WHERE id = ?"
    old, supersedes = db.execute(link, (new,)).fetchone()
    db.execute("UPDATE reading SET replaces = NULL WHERE id = ?", (new,))
    while old:
        terms = {"old": old, "new": new}
        for (thread,) in db.execute(_ALL if supersedes else _COVERED, terms).fetchall():
            if supersedes:
                dirty.mark_where(db, _OTHER_COPIES, terms | {"thread": thread})
            _drop(db, thread, old)
        old, also = db.execute(link, (old,)).fetchone()
        db.execute(_SPENT_SKIM, terms)
        supersedes = supersedes and also


def _drop(db: Store, thread: int, reading: int) -> None:
    for table in ("sighting", "segment"):
        db.execute(f"DELETE FROM {table} WHERE thread = ? AND reading = ?", (thread, reading))
    dirty.mark(db, [thread])
