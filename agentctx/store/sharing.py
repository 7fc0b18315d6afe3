"""Threads and their counted requests, for sending to the team."""

from typing import NamedTuple

from agentctx.core.events import Request
from agentctx.store.database import Store
from agentctx.store.timelines import REQUEST_COLUMNS


class Member(NamedTuple):
    id: int
    session: int
    agent: str
    native: str
    opened_at: int
    family: int
    project: str
    checkout: str
    cwd: str
    first_at: int | None
    last_at: int | None
    revision: int
    sums: str | None  # A store that was put back from a backup uses its revisions again.


def members(db: Store) -> list[Member]:
    rows = db.execute(
        f"SELECT {', '.join(Member._fields[:-1])}, (SELECT sum(requests) || ' ' || sum(output)"
        " || ' ' || sum(cost) FROM main.rollup WHERE rollup.thread = thread.id)"
        " FROM thread WHERE session IS NOT NULL ORDER BY opened_at, native"
    )
    return list(map(Member._make, rows))


def ran_in(db: Store, folder: str) -> bool:
    """Whether any thread did, or below it. `folder` ends with a slash."""
    query = "SELECT 1 FROM thread WHERE instr(project || '/', ?1) = 1 OR instr(cwd || '/', ?1) = 1"
    return bool(db.execute(query, (folder,)).fetchone())


def is_settled(db: Store, session: int) -> bool:
    query = "SELECT 1 FROM thread WHERE session = ? AND +dirty = 1"
    return not db.execute(query, (session,)).fetchone()


def requests(db: Store, thread: int) -> list[Request]:
    """Return the counted ones. The server tells requests apart by key within a thread's family."""
    rows = db.execute(
        f"SELECT sighting.family NOT IN (0, thread.family), sighting.family, {REQUEST_COLUMNS},"
        " copied, sighting.family != 0 FROM sighting JOIN thread ON thread.id = sighting.thread"
        " WHERE thread.id = ? AND counted",
        (thread,),
    )
    found = []
    for is_twin, family, *row in rows:
        found.append(request := Request(*row))
        if is_twin:  # A sibling made a request with the same counters.
            request.key ^= family
    return found


def latest(db: Store, thread: int) -> int | None:
    (at,) = db.execute("SELECT max(at) FROM sighting WHERE thread = ?", (thread,)).fetchone()
    return None if at is None else int(at)
