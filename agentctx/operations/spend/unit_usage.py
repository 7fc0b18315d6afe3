"""`usage` for the dashboard and for agents, which choose its history as an audit does."""

from agentctx.api.scope import ScopeParams
from agentctx.api.units import UNIT_USAGE, UnitParams, UnitUsage
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.operations.spend.usage import usage_in


@handles(UNIT_USAGE)
def unit_usage(context: Context, asked: UnitParams) -> UnitUsage:
    query = AuditQuery(context, ScopeParams(0, everywhere=True) if asked.session else asked.scope)
    found = usage_in(context, query.scope, asked.by, asked.session)
    return {**found, **query.frame(empty=not query.sessions())}
