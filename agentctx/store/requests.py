"""The counted requests, one by one."""

from collections.abc import Iterator
from typing import NamedTuple

from agentctx.store.database import Store
from agentctx.store.queries import IN_SCOPE, Scope

_ALL = f"""
    SELECT at, key, sighting.family, main.agent, main.native,
        iif(thread.id = main.id, '', thread.native), main.project, branch, model, tier,
        last_pass, searches, input, cache_read, cache_write, cache_write_1h, output
    FROM sighting JOIN thread ON thread.id = sighting.thread
    JOIN thread AS main ON main.id = thread.session AND {IN_SCOPE}
    WHERE counted AND at >= :since AND at < :until
    ORDER BY at, thread.native, seq, key
"""
_OF_AGENT = """
    SELECT at, main.id, model, tier, iif(last_pass, last_pass, input + cache_read + cache_write),
        input, cache_read, cache_write, cache_write_1h, output
    FROM thread AS main CROSS JOIN thread ON thread.session = main.id
    CROSS JOIN sighting ON sighting.thread = thread.id
    WHERE main.id = main.session AND main.agent = :agent AND main.last_at >= :since
    AND counted AND at >= :since ORDER BY at, key
"""


class Billed(NamedTuple):
    """What it takes to price a request."""

    at: int
    session: int
    model: str
    tier: str
    context: int
    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int


class Counted(NamedTuple):
    at: int
    key: int
    family: int
    agent: str
    session: str
    subagent: str
    project: str
    branch: str
    model: str
    tier: str
    last_pass: int
    searches: int
    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int


def in_order(db: Store, scope: Scope) -> Iterator[Counted]:
    """Return the requests, oldest first.

    The connection loses its temporary tables, and sorts on disk from then on.
    """
    db.execute("PRAGMA temp_store = FILE")
    db.execute("PRAGMA cache_size = -2000")
    return map(Counted._make, db.execute(_ALL, scope._asdict()))


def of_agent(db: Store, agent: str, since: int) -> Iterator[Billed]:
    """Return the agent's requests from this time on, oldest first."""
    return map(Billed._make, db.execute(_OF_AGENT, {"agent": agent, "since": since}))
