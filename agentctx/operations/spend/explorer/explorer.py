"""Puts the report and its history together."""

from agentctx.api.explorer import EXPLORER, Explorable, History
from agentctx.api.scope import ScopeParams
from agentctx.audit.sessions import replay
from agentctx.operations import limit_history
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.operations.spend import limits
from agentctx.operations.spend.commits import CommitLedger
from agentctx.operations.spend.explorer.commits import Work
from agentctx.operations.spend.explorer.names import Names
from agentctx.operations.spend.explorer.sessions import Sessions
from agentctx.operations.spend.report import report_of
from agentctx.store.database import snapshot
from agentctx.store.summaries import PARTS

MANY = 100  # Sessions, from which on progress is shown.


@handles(EXPLORER)
def explorer(context: Context, asked: ScopeParams) -> Explorable:
    query = AuditQuery(context, asked)
    query.prepare(PARTS)
    learned = limit_history.of_agents(context, asked.agent, query.selection.since)
    windows = limits.described(query, learned, causes=True)
    linking, names = CommitLedger(context, query.scope, query.name), Names(query.name)
    with snapshot(context.db):
        report, found = report_of(query), query.sessions()
        sessions, work = Sessions(query, names), Work(linking.rows(), query, names)
        for done, session in enumerate(found):
            if len(found) >= MANY:
                context.progress(done, len(found))
            whole = replay(context.db, session, context.prices)
            if (place := sessions.add(whole)) is not None:
                work.add(place, whole)
    history = History(
        causes=sessions.causes,
        sessions=sessions.described,
        details=sessions.details,
        portions=sessions.portions,
        commits=work.commits(sessions.described),
        pulls=work.pulls(),
        outcomes=work.outcomes,
        names=list(names.places),
    )
    return {"report": report, "history": history, "limits": windows}
