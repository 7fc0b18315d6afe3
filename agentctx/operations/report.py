"""The audit as a document to keep or share."""

import heapq
from typing import Any

from agentctx.audit import sessions
from agentctx.audit.reports import html, markdown
from agentctx.core import clock
from agentctx.core.totals import dollars
from agentctx.operations import audit
from agentctx.operations.context import Context, Result
from agentctx.operations.scoping import Inquiry
from agentctx.operations.usage import grouped
from agentctx.store.database import snapshot
from agentctx.store.queries import Session

BREADTH = 40
CHARTED = 8  # Sessions.


def report(context: Context, form: str, demo_label: bool = False, **scope: Any) -> Result:
    inquiry = Inquiry(context, **scope)
    inquiry.prepare()
    with snapshot(context.db):
        result = audit.overview(inquiry, BREADTH)
        days = grouped(context, inquiry.scope, "day")
        result["days"] = [{"key": day, **days[day].plain()} for day in sorted(days)]
        each = inquiry.collector.each(inquiry.sessions(), inquiry.selection)
        spent = ((session, figures.totals) for session, figures in each if figures.totals.requests)
        dearest = heapq.nlargest(CHARTED, spent, key=lambda pair: (pair[1].cost, pair[1].tokens))
        result["sessions"] = [
            {**_charted(session, inquiry), "totals": totals.plain()} for session, totals in dearest
        ]
    result["made_at"] = clock.iso(clock.now(), context.zone)
    render = html.render if form == "html" else markdown.render
    return result | {"document": render(result | {"demo": demo_label})}


def _charted(session: Session, inquiry: Inquiry) -> Result:
    context = inquiry.context
    threads = sessions.replay(context.db, session, context.prices, inquiry.selection).threads
    series = ([step for step in thread.account.turns if step.selected] for thread in threads)
    steps = next(filter(None, series), [])  # The main thread, unless only subagents are stored.
    return {
        **audit.describe(session, inquiry.name, context),
        "context": [step.request.context for step in steps],
        "marks": [
            {"index": index, "cause": step.broke.cause, "extra_usd": dollars(step.broke.extra)}
            for index, step in enumerate(steps)
            if step.broke
        ],
    }
