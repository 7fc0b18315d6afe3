"""What an agent's own session has cost so far, beside its project's audit."""

import time

from agentctx.audit import sessions, tally
from agentctx.audit.tree import tree
from agentctx.core.events import local_id
from agentctx.operations.audit import overview
from agentctx.operations.context import Context, Result
from agentctx.operations.scoping import Inquiry
from agentctx.store import queries, timelines
from agentctx.store.database import snapshot
from agentctx.store.queries import Session

CANDIDATES = 5  # The latest sessions, among which a call is looked for.
LAG = 1.0  # Seconds. Claude Code writes a call to its transcript a moment after making it.


def spending(context: Context, days: int = 30, thread: str = "", call: str = "") -> Result:
    """`thread` and `call` are the ids by which agents say who is asking."""
    if (share := context.backlog()) is not None:
        return {"still_reading": share}
    inquiry = Inquiry(context, days)
    own = asking(inquiry, thread, call)
    inquiry.prepare()
    with snapshot(context.db):
        found = own or next(iter(_latest(inquiry)), None)
        session = found and _session(found, inquiry) | {"is_callers": own is not None}
        return {"session": session, "project": overview(inquiry, 1)}


def asking(inquiry: Inquiry, thread: str, call: str) -> Session | None:
    deadline = time.monotonic() + LAG
    while (own := _callers(inquiry, thread, call)) is None and call and time.monotonic() < deadline:
        time.sleep(0.15)
        inquiry.context.catch_up()
    return own


def _latest(inquiry: Inquiry) -> list[Session]:
    return sorted(inquiry.sessions(), key=lambda session: -session.last_at)[:CANDIDATES]


def _callers(inquiry: Inquiry, thread: str, call: str) -> Session | None:
    db = inquiry.context.db
    with snapshot(db):
        if thread and (id := queries.session_of(db, thread)):
            return queries.session_at(db, id)
        for session in _latest(inquiry) if call else ():
            if any(local_id(call) in each.calls for each in timelines.load(db, session.id)):
                return session
    return None


def _session(session: Session, inquiry: Inquiry) -> Result:
    replayed = sessions.replay(inquiry.context.db, session, inquiry.context.prices)
    figures = tally.tally(replayed, inquiry.rules)
    turns = [step for thread in replayed.threads[:1] for step in thread.account.turns]
    return {
        "id": session.native,
        "totals": figures.totals.plain(),
        "context": turns[-1].request.context if turns else 0,
        "ledger": tree(figures, inquiry.name, 0),
    }
