"""Sessions' titles: the only words of a conversation that the store may hold."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from agentctx.core.events import Title
from agentctx.core.files import write_atomically
from agentctx.core.folders import Folders
from agentctx.store import backups, dirty, hidden_ids
from agentctx.store.database import ReadOnly, Store, fact, set_fact, writing

# For a query that has the session's thread as `main`.
OF_MAIN = "coalesce((SELECT text FROM title WHERE agent = main.agent AND native = main.native), '')"

_OFF = "titles off"  # A fact. While it is above 0, no title is stored.
_RESTORING, _WIPING, _WIPED = 0, 1, 2
_KEEP = """
    INSERT INTO main.title VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET rank = excluded.rank, at = excluded.at, text = excluded.text
    WHERE (excluded.rank, excluded.at) >= (rank, at)
"""
# A title may tell of anything that was said before it was given.
_FORGOTTEN = """
    DELETE FROM title WHERE (agent, native) IN (
        SELECT agent, native FROM thread AS main CROSS JOIN title USING (agent, native)
        JOIN forgetting ON coalesce(forgetting.session, main.id) = main.id
        AND (forgetting.project IS NULL OR forgetting.project = hashed(main.origin))
        WHERE dirty = 1
        AND (opened_at < until OR at BETWEEN 1 AND until) AND max(opened_at, at) >= since)
"""
# A session that was never read may have been of any project.
_PERHAPS_FORGOTTEN = """
    DELETE FROM title WHERE at < (SELECT max(until) FROM forgetting WHERE session IS NULL)
    AND NOT EXISTS (SELECT 1 FROM thread WHERE agent = title.agent AND native = title.native)
"""
# The one table of a saved digest that has titles.
_IN_DIGESTS = {
    "*.md": rb"(?m)^\| Top sessions .*\n(?:\|.*\n)*",
    "*.html": rb"(?s)<table>(?:<[^<>]*>)*Top sessions<.*?</table>",
}


def keep(db: Store, agent: str, titles: Iterable[Title]) -> None:
    """Store each title, unless its session has a better or a later one, or titles are off."""
    if fact(db, _OFF):
        return
    for title in titles:
        hidden_ids.recall(db, agent, [title.native])
        db.execute(_KEEP, (agent, *title))
        query = "SELECT id, last_at FROM thread WHERE agent = ? AND native = ?"
        for thread, last_at in db.execute(query, (agent, title.native)).fetchall():
            dirty.mark_since(db, thread, last_at or 0)  # So that `forget` is applied to it.


def merge(db: Store) -> None:
    """Add the titles of the attached store `other`."""
    for agent, *title in db.execute("SELECT * FROM other.title").fetchall():
        keep(db, agent, [Title(*title)])


def by_session(db: Store) -> dict[str, str]:
    """Return the titles by the agents' own ids."""
    return dict(db.execute("SELECT native, text FROM title"))


def drop_forgotten(db: Store) -> None:
    """Delete the titles that the standing orders cover. The SQL function `hashed` must exist."""
    db.execute(_FORGOTTEN)
    db.execute(_PERHAPS_FORGOTTEN)


@contextmanager
def restoring(db: Store, wanted: bool) -> Iterator[bool]:
    """Yield whether titles are back on, in which case the block must read all transcripts again."""
    if is_due := wanted and fact(db, _OFF) is not None:
        set_fact(db, _OFF, _RESTORING)
    yield is_due
    if is_due:
        db.execute("DELETE FROM fact WHERE name = ? AND value = ?", (_OFF, _RESTORING))


def turn_off(db: Store, store: Path, folders: Folders) -> None:
    """Stop storing titles, and wipe them from the store, its backups and the saved digests.

    If it is interrupted, whoever opens the store next takes it up.
    """
    if isinstance(db, ReadOnly):  # An empty table hides them from this connection.
        db.execute("CREATE TEMP TABLE IF NOT EXISTS title AS SELECT * FROM main.title LIMIT 0")
    elif fact(db, _OFF) != _WIPED:
        with writing(db):
            _delete_all(db)
            db.execute("UPDATE thread SET revision = revision + 1 WHERE id = session")
        backups.amend(store, _delete_all)
        for names, table in _IN_DIGESTS.items():
            for path in folders.digests.glob(names):
                write_atomically(path, re.sub(table, b"", path.read_bytes()), 0o600)
        folders.report.unlink(missing_ok=True)
        # Rows that were rewritten earlier have left copies in free pages and in the log.
        db.execute("VACUUM")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        set_fact(db, _OFF, _WIPED)


def has_table(db: Store) -> bool:
    """Return whether the store can hold titles. A backup of an older format cannot."""
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = 'title'").fetchone())


def _delete_all(db: Store) -> None:
    if has_table(db):
        db.execute("DELETE FROM title")
        set_fact(db, _OFF, _WIPING)
