"""Reads only the transcripts that bear on a hook's question, as an agent is waiting."""

import os

from agentctx.api import guard as api
from agentctx.core import clock
from agentctx.ingest import discovery
from agentctx.operations.base import Context
from agentctx.store import queries
from agentctx.store.database import ReadOnly
from agentctx.store.queries import Session


def catch_up(context: Context, where: api.HookSession, since: int = clock.FOREVER) -> None:
    """Read the session's transcripts, and all others that have changed since that time."""
    if isinstance(context.db, ReadOnly):
        return
    # Some agents put only the start of the id in a file's name.
    name, own = os.fsencode(where.session[:8]), os.fsencode(os.path.normpath(where.transcript))
    files = {
        path: found
        for path, found in discovery.scan(context.roots).files.items()
        if found.mtime_ns >= since * 10**6
        or (found.agent == where.agent and (path == own or name in path))
    }
    context.ingest.catch_up(discovery.Scan(files, {}), partial=True)
    context.prices.learn(context.ingest.prices.learned)


def stored(context: Context, agent: str, native: str) -> Session | None:
    """Return the stored session that the agent knows by this id."""
    found = queries.session_of(context.db, native, agent)
    return None if found is None else queries.session_at(context.db, found)
