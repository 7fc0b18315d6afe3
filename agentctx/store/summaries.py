"""Keeps each session's audit figures, so that a query does not replay history."""

from typing import Literal

from agentctx.store.database import Store, writing
from agentctx.store.queries import Scope, Session, sessions


def load(
    db: Store, session: Session, stamp: int, part: Literal["figures", "course", "trail", "units"]
) -> bytes | None:
    row = db.execute(
        f"SELECT {part} FROM summary WHERE session = ? AND revision = ? AND stamp = ?",
        (session.id, session.revision, stamp),
    ).fetchone()
    return row[0] if row else None


def save(db: Store, summaries: list[tuple[Session, list[bytes]]], stamp: int) -> None:
    """Store each session's parts, unless it has changed since they were worked out."""
    if summaries:
        with writing(db):
            db.executemany(
                "INSERT OR REPLACE INTO summary SELECT id, revision, ?, ?, ?, ?, ? FROM thread"
                " WHERE id = ? AND revision = ?",
                [(stamp, *packed, session.id, session.revision) for session, packed in summaries],
            )


def lacking(db: Store, scope: Scope, stamp: int) -> list[Session]:
    kept = f"SELECT 1 FROM summary WHERE summary.session = main.id AND stamp = {stamp:d}"
    return sessions(db, scope, f"NOT EXISTS ({kept} AND summary.revision = main.revision)")
