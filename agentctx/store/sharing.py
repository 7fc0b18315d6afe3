"""Threads and their counted requests, for sending to the team."""

from collections import defaultdict
from typing import NamedTuple

from agentctx.core.events import Request
from agentctx.store import ancestry
from agentctx.store.database import Store
from agentctx.store.timelines import REQUEST_COLUMNS


class Member(NamedTuple):
    id: int
    session: int
    agent: str
    native: str
    opened_at: int
    family: int
    forked_from: str
    origin: str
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


def origins(db: Store) -> dict[str, str]:
    """Return the project that each origin belongs to now."""
    return dict(db.execute("SELECT DISTINCT origin, project FROM thread"))


def branches(db: Store) -> dict[int, set[tuple[str, str]]]:
    """Return each thread's branches, after the folder if that was not the thread's own."""
    found = defaultdict(set)
    query = "SELECT DISTINCT thread, cwd, branch FROM sighting WHERE branch != ''"
    for thread, cwd, branch in db.execute(query):
        found[thread].add((cwd, branch))
    return dict(found)


def branches_in(db: Store, origin: str) -> set[str]:
    query = "SELECT branch FROM thread JOIN main.rollup ON rollup.thread = id WHERE origin = ?"
    return {branch for (branch,) in db.execute(query, (origin,))}


def ran_in(db: Store, folder: str) -> bool:
    """Return whether any thread ran in or below `folder`, which ends with a slash."""
    query = "SELECT 1 FROM thread WHERE instr(project || '/', ?1) = 1 OR instr(cwd || '/', ?1) = 1"
    return bool(db.execute(query, (folder,)).fetchone())


def is_clean(db: Store, session: int) -> bool:
    query = "SELECT 1 FROM thread WHERE session = ? AND +dirty = 1"
    return not db.execute(query, (session,)).fetchone()


def requests(db: Store, member: Member) -> list[Request]:
    """Return the counted ones, and those that another machine may show to be the thread's own.

    Forks of a parent that this store lacks are taken to share any request that they agree on.
    """
    rows = db.execute(
        f"SELECT {REQUEST_COLUMNS}, copied, family != 0, counters,"
        " own OR family NOT IN (0, :family), cwd FROM sighting WHERE thread = :thread"
        " AND (counted OR (:orphan AND inherited AND NOT (copied OR own)"
        " AND (counters, :family) NOT IN forgotten)) ORDER BY counted",
        {"thread": member.id, "family": member.family, "orphan": ancestry.is_orphan(db, member.id)},
    )
    found = {}
    for *row, cwd in rows:
        request = Request(*row)
        request.cwd, found[request.key] = cwd, request
    return list(found.values())


def ancestors(db: Store, thread: int) -> list[str] | None:
    """Return the agent's ids of the thread's ancestors, or None if no request has counters."""
    query = "SELECT 1 FROM sighting WHERE thread = ? AND +counters != 0"
    if not db.execute(query, (thread,)).fetchone():
        return None
    query = "SELECT iif(forked_from = '', parent, forked_from) FROM thread WHERE id = ?"
    line = [thread, *ancestry.ancestors(db, thread)]
    return sorted({db.execute(query, (id,)).fetchone()[0] for id in line} - {""})


def latest(db: Store, thread: int) -> int | None:
    (at,) = db.execute("SELECT max(at) FROM sighting WHERE thread = ?", (thread,)).fetchone()
    return None if at is None else int(at)
