"""Drops a file's earlier readings once a new reading has made them needless."""

from agentctx.store import dirty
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
        WHERE one.thread = :thread AND one.reading = :old AND other.thread != :thread)
"""
_SPENT_SKIM = """
    DELETE FROM reading WHERE id = :old AND parser < 0
    AND NOT EXISTS (SELECT 1 FROM segment WHERE reading = :old)
"""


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
            for table in ("sighting", "segment"):
                db.execute(f"DELETE FROM {table} WHERE thread = ? AND reading = ?", (thread, old))
            dirty.mark(db, [thread])
        old, also = db.execute(link, (old,)).fetchone()
        db.execute(_SPENT_SKIM, terms)
        supersedes = supersedes and also
