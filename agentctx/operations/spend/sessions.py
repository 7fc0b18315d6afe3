"""The list of sessions, from the rollups alone."""

from agentctx.api.sessions import LIST_SESSIONS, ListedSession, ListParams, SessionList
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.store import session_list


@handles(LIST_SESSIONS)
def list_sessions(context: Context, asked: ListParams) -> SessionList:
    """Return each session with its totals within the period, so that they add up to the audit's."""
    order, containing, offset, limit, scope = asked
    if order not in session_list.ORDERS:
        raise UsageError(f"Sessions are ordered by {', '.join(session_list.ORDERS)}, not {order}.")
    query = AuditQuery(context, scope)
    rows, total = session_list.page(context.db, query.scope, order, containing, offset, limit)
    listed: list[ListedSession] = [
        {
            "id": row.native,
            "title": query.name.title(row.title),
            "agent": row.agent,
            "project": query.name.hide("project", row.project),
            "ended": clock.iso(row.last_at, context.zone),
            "seconds": (row.last_at - row.first_at) // 1000,
            **row.totals.plain(),
        }
        for row in rows
    ]
    frame = query.frame(empty=not total)
    return {**frame, "order": order, "offset": offset, "total": total, "sessions": listed}
