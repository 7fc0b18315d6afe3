"""The audit with what a document adds to it."""

import heapq

from agentctx.api.report import REPORT, ChartedSession, Report
from agentctx.api.scope import ScopeParams
from agentctx.audit import sessions
from agentctx.core import clock
from agentctx.core.totals import Totals, dollars
from agentctx.operations.advice.gathering import advice_for
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.operations.spend import audit
from agentctx.operations.spend.usage import grouped
from agentctx.store.database import snapshot
from agentctx.store.queries import Session

BREADTH = 40
CHARTED = 8  # Sessions.


@handles(REPORT)
def report(context: Context, asked: ScopeParams) -> Report:
    query = AuditQuery(context, asked)
    query.prepare()
    with snapshot(context.db):
        return report_of(query)


def report_of(query: AuditQuery) -> Report:
    """Return the report for a prepared query. Call it within a snapshot."""
    days = grouped(query.context, query.scope, "day")
    each = query.collector.each(query.sessions(), query.selection)
    spent = ((session, stats.totals) for session, stats in each if stats.totals.requests)
    top = heapq.nlargest(CHARTED, spent, key=lambda pair: (pair[1].cost, pair[1].tokens))
    return {
        **audit.overview(query, advice_for(query), BREADTH),
        "days": [{"key": day, **days[day].plain()} for day in sorted(days)],
        "sessions": [_charted(session, totals, query) for session, totals in top],
        "made_at": clock.iso(clock.now(), query.context.zone),
    }


def _charted(session: Session, totals: Totals, query: AuditQuery) -> ChartedSession:
    context = query.context
    threads = sessions.replay(context.db, session, context.prices, query.selection).threads
    series = ([step for step in thread.costs.turns if step.selected] for thread in threads)
    steps = next(filter(None, series), [])  # The main thread, unless only subagents are stored.
    return {
        **audit.describe(session, query.name, context),
        "totals": totals.plain(),
        "context": [step.request.context for step in steps],
        "marks": [
            {"index": index, "cause": step.broke.cause, "extra_usd": dollars(step.broke.extra)}
            for index, step in enumerate(steps)
            if step.broke
        ],
    }
