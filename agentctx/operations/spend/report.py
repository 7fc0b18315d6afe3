"""The audit as a document to keep or share."""

import heapq
from typing import Any

from agentctx.audit import sessions
from agentctx.core import clock
from agentctx.core.totals import dollars
from agentctx.operations.base import Context, Result
from agentctx.operations.spend import audit
from agentctx.operations.spend.scoping import AuditQuery
from agentctx.operations.spend.usage import grouped
from agentctx.store.database import snapshot
from agentctx.store.queries import Session
from agentctx.views.report import html, markdown

BREADTH = 40
CHARTED = 8  # Sessions.


def report(context: Context, form: str, demo_label: bool = False, **scope: Any) -> Result:
    query = AuditQuery(context, **scope)
    query.prepare()
    with snapshot(context.db):
        result = audit.overview(query, BREADTH)
        days = grouped(context, query.scope, "day")
        result["days"] = [{"key": day, **days[day].plain()} for day in sorted(days)]
        each = query.collector.each(query.sessions(), query.selection)
        spent = ((session, figures.totals) for session, figures in each if figures.totals.requests)
        dearest = heapq.nlargest(CHARTED, spent, key=lambda pair: (pair[1].cost, pair[1].tokens))
        result["sessions"] = [
            {**_charted(session, query), "totals": totals.plain()} for session, totals in dearest
        ]
    result["made_at"] = clock.iso(clock.now(), context.zone)
    render = html.render if form == "html" else markdown.render
    return result | {"document": render(result | {"demo": demo_label})}


def _charted(session: Session, query: AuditQuery) -> Result:
    context = query.context
    threads = sessions.replay(context.db, session, context.prices, query.selection).threads
    series = ([step for step in thread.account.turns if step.selected] for thread in threads)
    steps = next(filter(None, series), [])  # The main thread, unless only subagents are stored.
    return {
        **audit.describe(session, query.name, context),
        "context": [step.request.context for step in steps],
        "marks": [
            {"index": index, "cause": step.broke.cause, "extra_usd": dollars(step.broke.extra)}
            for index, step in enumerate(steps)
            if step.broke
        ],
    }
