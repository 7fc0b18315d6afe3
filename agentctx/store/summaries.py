"""Keeps each session's audit figures, so that a query does not replay history."""

from collections.abc import Sequence
from typing import Literal, get_args

from agentctx.store.database import Store, writing
from agentctx.store.queries import Scope, Session, sessions

Part = Literal["figures", "course", "trail", "units"]
PARTS: tuple[Part, ...] = get_args(Part)
_IS_SAME = "revision = excluded.revision AND stamp = excluded.stamp"
# An empty part has not been worked out. One that is stored stays while it holds.
_MERGED = ", ".join(
    f"{part} = iif({_IS_SAME} AND excluded.{part} = x'', {part}, excluded.{part})" for part in PARTS
)
_SAVE = f"""
    INSERT INTO summary SELECT id, revision, ?, ?, ?, ?, ? FROM thread WHERE id = ? AND revision = ?
    ON CONFLICT DO UPDATE SET revision = excluded.revision, stamp = excluded.stamp, {_MERGED}
"""


def load(db: Store, session: Session, stamp: int, part: Part) -> bytes | None:
    row = db.execute(
        f"SELECT {part} FROM summary WHERE session = ? AND revision = ? AND stamp = ?",
        (session.id, session.revision, stamp),
    ).fetchone()
    return row[0] if row else None


def save(db: Store, summaries: list[tuple[Session, dict[Part, bytes]]], stamp: int) -> None:
    """Store each session's parts, unless it has changed since they were worked out."""
    rows = [
        (stamp, *(packed.get(part, b"") for part in PARTS), session.id, session.revision)
        for session, packed in summaries
    ]
    if rows:
        with writing(db):
            db.executemany(_SAVE, rows)


def lacking(db: Store, scope: Scope, stamp: int, parts: Sequence[Part]) -> list[Session]:
    return sessions(db, scope, f"NOT EXISTS ({_kept('main.id', 'main.revision', stamp, parts)})")


def has(db: Store, session: Session, stamp: int, parts: Sequence[Part]) -> bool:
    return bool(
        db.execute(_kept("?", "?", stamp, parts), (session.id, session.revision)).fetchone()
    )


def _kept(session: str, revision: str, stamp: int, parts: Sequence[Part]) -> str:
    return (
        f"SELECT 1 FROM summary WHERE summary.session = {session} AND stamp = {stamp:d}"
        f" AND summary.revision = {revision}{''.join(f' AND length({part})' for part in parts)}"
    )
