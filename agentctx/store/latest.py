"""What the store has of an agent's latest work, from which the status line counts on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agentctx.store import dirty
from agentctx.store.database import Store

_RESPONSES = """
    SELECT key, at, main.native, model, input, cache_read, cache_write - cache_write_1h,
        cache_write_1h, output, tier = '' AND NOT (last_pass OR searches)
    FROM thread AS main CROSS JOIN thread ON thread.session = main.id
    CROSS JOIN sighting INDEXED BY sighting_time ON sighting.thread = thread.id AND at >= ?2
    WHERE main.id = main.session AND main.agent = ?1 AND main.last_at >= ?2 AND counted
"""
_HAS_TWIN = """
    SELECT 1 FROM thread JOIN thread AS twin USING (opened_at)
    WHERE thread.agent = ? AND thread.native = ? AND twin.session != thread.session
"""


class Response(NamedTuple):
    key: int
    at: int
    session: str
    model: str
    sent: tuple[int, int, int, int]  # In the order of `Rates`.
    output: int
    is_plain: bool  # One pass, at the standard tier and without fees.


def responses(db: Store, agent: str, since: int) -> Iterator[Response]:
    for key, at, session, model, *sent, output, plain in db.execute(_RESPONSES, (agent, since)):
        yield Response(key, at, session, model, tuple(sent), output, plain)


def ends(db: Store, agent: str, paths: Iterable[bytes]) -> dict[bytes, tuple[int, int]]:
    """Return how far each of the agent's transcripts among these was read, and its seal."""
    query = "SELECT position, seal FROM reading WHERE path = ? AND agent = ? AND error IS NULL"
    return {path: row for path in paths for row in db.execute(query, (path, agent))}


def only_adds(db: Store, agent: str, session: str, since: int) -> bool:
    """Return whether a new request from that time on just adds to the session's totals.

    It may be one to forget, or decide which of two copies of a session is the original. And
    another process may have stored requests that it has yet to count.
    """
    return not (
        db.execute("SELECT 1 FROM forgetting WHERE until > ?", (since,)).fetchone()
        or db.execute(_HAS_TWIN, (agent, session)).fetchone()
        or db.execute(f"SELECT 1 FROM {dirty.THREADS}").fetchone()
    )
