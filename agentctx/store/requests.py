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
