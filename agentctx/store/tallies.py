"""The tokens of one thread or session in a period, to set against the agent's own totals."""

from typing import NamedTuple

from agentctx.store import hidden_ids
from agentctx.store.database import Store

_CLASSES = "input", "cache_read", "cache_write", "output"
_REQUESTS = f"""
    SELECT max(counted), {", ".join(f"max({name})" for name in _CLASSES)} FROM sighting
    WHERE thread IN (SELECT id FROM thread WHERE session = :session AND (:whole OR id = :id))
    AND at BETWEEN :since AND :until GROUP BY key
"""


class Tally(NamedTuple):
    session: int  # 0 if the store has no such thread.
    last_at: int | None
    counted: dict[str, int]
    seen: dict[str, int]  # With the copies of requests that count elsewhere.


def of_thread(db: Store, agent: str, native: str, whole: bool, since: int, until: int) -> Tally:
    """Return the thread's tokens by class, or with `whole` those of its session."""
    id, session, last_at = db.execute(
        "SELECT own.id, main.id, main.last_at FROM thread AS own JOIN thread AS main"
        " ON main.id = own.session WHERE own.agent = ? AND own.native IN (?, ?)",
        (agent, native, hidden_ids.hidden(agent, native)),
    ).fetchone() or (0, 0, None)
    terms = {"id": id, "session": session, "whole": whole, "since": since, "until": until}
    rows = db.execute(_REQUESTS, terms).fetchall()
    return Tally(session, last_at, _summed([row for row in rows if row[0]]), _summed(rows))


def _summed(rows: list[tuple[int, ...]]) -> dict[str, int]:
    sums = {name: sum(row[n] for row in rows) for n, name in enumerate(_CLASSES, 1)}
    return sums | {"tokens": sum(sums.values())}
