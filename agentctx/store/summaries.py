"""Keeps each session's audit figures, so that a query does not replay history."""

from agentctx.store.database import Store, writing
from agentctx.store.queries import Scope, Session, sessions


def load(db: Store, session: Session, stamp: int) -> bytes | None:
    row = db.execute(
        "SELECT figures FROM summary WHERE session = ? AND revision = ? AND stamp = ?",
        (session.id, session.revision, stamp),
    ).fetchone()
    return row[0] if row else None


def save(db: Store, figures: list[tuple[Session, bytes]], stamp: int) -> None:
    """Store the figures, except for a session that has changed since they were worked out."""
    if figures:
        with writing(db):
            db.executemany(
                "INSERT OR REPLACE INTO summary SELECT id, revision, ?, ? FROM thread"
                " WHERE id = ? AND revision = ?",
                [(stamp, packed, session.id, session.revision) for session, packed in figures],
            )


def lacking(db: Store, scope: Scope, stamp: int) -> list[Session]:
    kept = f"SELECT 1 FROM summary WHERE summary.session = main.id AND stamp = {stamp:d}"
    return sessions(db, scope, f"NOT EXISTS ({kept} AND summary.revision = main.revision)")
