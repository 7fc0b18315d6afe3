"""What an agent's own session has cost so far, beside its project's audit."""

import time

from agentctx.api.scope import ScopeParams
from agentctx.api.spending import SPENDING, OwnSession, Spending, SpendingParams
from agentctx.audit import sessions, tally
from agentctx.audit.tree import tree
from agentctx.core.fingerprints import local_id
from agentctx.operations import limit_history
from agentctx.operations.advice.gathering import advice_for
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.operations.spend import limits
from agentctx.operations.spend.audit import overview
from agentctx.store import queries, timelines
from agentctx.store.database import snapshot
from agentctx.store.queries import Session

CANDIDATES = 5  # The latest sessions, among which a call is looked for.
LAG = 1.0  # Seconds. Claude Code writes a call to its transcript a moment after making it.


@handles(SPENDING)
def spending(context: Context, asked: SpendingParams) -> Spending:
    if (share := context.ingest_progress()) is not None:
        return {"still_reading": share}
    query = AuditQuery(context, ScopeParams(asked.days))
    own = calling_session(query, asked.thread, asked.call)
    query.prepare()
    learned = limit_history.of_agents(context, own.agent if own else None)
    with snapshot(context.db):
        found = own or next(iter(_latest(query)), None)
        session = _session(found, query, own is not None) if found else None
        return {
            "session": session,
            "project": overview(query, advice_for(query, learned), 1),
            "limits": limits.in_brief(query, learned),
        }


def calling_session(query: AuditQuery, thread: str, call: str) -> Session | None:
    """Return the session that has this thread or made this call, waiting briefly for the call."""
    deadline = time.monotonic() + LAG
    while (own := _callers(query, thread, call)) is None and call and time.monotonic() < deadline:
        time.sleep(0.15)
        query.context.catch_up()
    return own


def _latest(query: AuditQuery) -> list[Session]:
    return sorted(query.sessions(), key=lambda session: -session.last_at)[:CANDIDATES]


def _callers(query: AuditQuery, thread: str, call: str) -> Session | None:
    db = query.context.db
    with snapshot(db):
        if thread and (id := queries.session_of(db, thread)):
            return queries.session_at(db, id)
        for session in _latest(query) if call else ():
            if any(local_id(call) in each.calls for each in timelines.load(db, session.id)):
                return session
    return None


def _session(session: Session, query: AuditQuery, is_callers: bool) -> OwnSession:
    replayed = sessions.replay(query.context.db, session, query.context.prices)
    stats = tally.tally(replayed, query.rules)
    turns = [step for thread in replayed.threads[:1] for step in thread.costs.turns]
    return {
        "id": session.native,
        "title": session.title or None,
        "is_callers": is_callers,
        "totals": stats.totals.plain(),
        "context": turns[-1].request.context if turns else 0,
        "ledger": tree(stats, query.name, 0),
    }
