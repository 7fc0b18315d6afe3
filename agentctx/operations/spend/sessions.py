"""The list of sessions, from the rollups alone."""

from typing import Any

from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.operations.base import Context, Result
from agentctx.operations.spend.scoping import AuditQuery
from agentctx.store import session_list


def list_sessions(
    context: Context,
    order: str = "latest",
    containing: str = "",
    offset: int = 0,
    limit: int | None = None,
    **scope: Any,
) -> Result:
    """A session's figures are those within the period, so that they add up to the audit's."""
    if order not in session_list.ORDERS:
        raise UsageError(f"Sessions are ordered by {', '.join(session_list.ORDERS)}, not {order}.")
    query = AuditQuery(context, **scope)
    rows, total = session_list.page(context.db, query.scope, order, containing, offset, limit)
    listed = [
        {
            "id": row.native,
            "agent": row.agent,
            "project": query.name.hide("project", row.project),
            "ended": clock.iso(row.last_at, context.zone),
            "seconds": (row.last_at - row.first_at) // 1000,
            **row.totals.plain(),
        }
        for row in rows
    ]
    result = {"order": order, "offset": offset, "total": total, "sessions": listed}
    return query.framed(result | ({} if total else {"sessions_elsewhere": query.elsewhere()}))
