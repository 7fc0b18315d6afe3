"""Loads an agent's readings and requests, and learns from them what a point costs."""

from agentctx.audit.limits import rates, shares, windows, work
from agentctx.audit.limits.shares import History, Learned
from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.ingest import parsers
from agentctx.operations.base import Context
from agentctx.store import quotas, requests
from agentctx.store.database import ReadOnly, fact, set_fact, snapshot, writing

WEEK = windows.WEEK * clock.MINUTE
LEARNED_FROM = 6 * WEEK  # Before the last reading, at least.
RELEARN = 30 * clock.MINUTE  # Of new readings, before the daemon learns the rates again.


def agents() -> list[str]:
    """Return the agents that tell of their limits."""
    return [agent for agent in AGENTS if parsers.limits(agent)]


def read_cached(context: Context) -> None:
    """Store the readings that agents keep outside their transcripts."""
    for agent in AGENTS:
        found = (source := parsers.limits(agent)) and source.cached(context.caller)
        if found and _may_write(context):
            with writing(context.db):
                quotas.keep(context.db, agent, quotas.NO_THREAD, found)


def of_agents(context: Context, only: str | None = None, since: int = clock.FOREVER) -> Learned:
    """Return the histories of all agents, or of one. Call it outside a snapshot."""
    read_cached(context)
    return {agent: learn(context, agent, since) for agent in agents() if only in (None, agent)}


def learn(context: Context, agent: str, since: int = clock.FOREVER) -> list[History]:
    """Return the history of each of the agent's limits, from `since` or earlier."""
    with snapshot(context.db):
        since = min(since, quotas.latest(context.db, agent) - LEARNED_FROM)
        stored = quotas.since(context.db, agent, since - WEEK)
        found = windows.of_readings([each for each in stored if each.resets_at > since])
        if not (starts := [each.starts_at for group in found.values() for each in group]):
            return []
        billed = requests.of_agent(context.db, agent, min(starts) - clock.MINUTE)
        done = work.priced(billed, context.prices)
    histories = list(shares.histories(found, done))
    if _may_write(context):
        main = [(h.limit.minutes, rates.now(h)) for h in histories if not h.limit.name]
        rows = [(minutes, *pair) for minutes, r in main if r for pair in r.by_model.items()]
        quotas.keep_rates(context.db, agent, rows)
    return histories


def keep_up(context: Context) -> None:
    """Keep the rates fresh that the status line and the alerts go by."""
    read_cached(context)
    for agent in agents() if _may_write(context) else ():
        name, period = f"{agent} limits learned", quotas.latest(context.db, agent) // RELEARN
        if period != (fact(context.db, name) or 0):
            learn(context, agent)
            set_fact(context.db, name, period)


def _may_write(context: Context) -> bool:
    return not (context.db.in_transaction or isinstance(context.db, ReadOnly))
