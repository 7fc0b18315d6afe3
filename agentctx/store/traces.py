"""Takes the names of folders, files and sessions out of the store once their history is forgotten.

Where a name is still needed, to know a transcript or a project again, its hash stands in.
"""

from hashlib import blake2b

from agentctx.store import hidden_ids
from agentctx.store.database import Store

_MARK = "#"  # No absolute path begins with it.
_HAS_ROWS = """(EXISTS (SELECT 1 FROM sighting WHERE thread = member.id)
    OR EXISTS (SELECT 1 FROM segment WHERE thread = member.id))"""
_EMPTIED = f"""
    SELECT id, origin FROM thread WHERE session IN (SELECT value FROM json_each(?))
    AND NOT EXISTS (SELECT 1 FROM thread AS member WHERE session = thread.session AND {_HAS_ROWS})
"""
_UNUSED = """
    SELECT id, path FROM reading WHERE error IS NULL AND (path IS NULL OR size >= 0)
    AND id NOT IN (SELECT reading FROM segment UNION SELECT reading FROM sighting)
"""
_OF_A_FOLDER = (
    "DELETE FROM repository WHERE folder = ?1",
    "DELETE FROM consent WHERE origin = ?1",
    "DELETE FROM exclusion WHERE origin = ?1 AND folder != ?1",
    # Another project's session paid it a visit. That it was elsewhere must stay known.
    "UPDATE sighting SET cwd = '/(forgotten)' WHERE cwd != '' AND instr(cwd || '/', ?1 || '/') = 1",
)


def hashed(folder: str | None) -> str | None:
    return folder and hashed_path(folder.encode()).decode()


def hashed_path(path: bytes) -> bytes:
    mark = _MARK.encode()
    return (
        path if path.startswith(mark) else mark + blake2b(path, digest_size=12).hexdigest().encode()
    )


def erase(db: Store, sessions: str) -> None:
    """Blank each empty session in this JSON list, and all that only such sessions used."""
    emptied = db.execute(_EMPTIED, (sessions,)).fetchall()
    if not emptied:
        return
    db.executemany(
        "UPDATE thread SET cwd = '', checkout = '', project = '', remote = '', origin = ?"
        " WHERE id = ?",
        [(hashed(origin), id) for id, origin in emptied],
    )
    for origin in {origin for _, origin in emptied if origin and origin != hashed(origin)}:
        if not db.execute(
            "SELECT 1 FROM thread WHERE ? IN (origin, project)", (origin,)
        ).fetchone():
            for statement in _OF_A_FOLDER:
                db.execute(statement, (origin,))
    # A parser's state names the folder too. Without it, a file that grows is read from its start.
    db.executemany(
        "UPDATE OR REPLACE reading SET path = ?, position = 0, seal = 0, state = x'',"
        " skipped = NULL WHERE id = ?",
        [(path and hashed_path(path), id) for id, path in db.execute(_UNUSED).fetchall()],
    )
    hidden_ids.hide(db, [id for id, _ in emptied])
