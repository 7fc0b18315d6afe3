"""What the same history would have cost under a change."""

from agentctx.api.whatif import WHATIF, WhatIf, WhatIfParams
from agentctx.audit import sessions
from agentctx.audit.whatif import Outcome, Scenario, replay
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.core.totals import dollars
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.store.database import snapshot


@handles(WHATIF)
def whatif(context: Context, asked: WhatIfParams) -> WhatIf:
    wanted = Scenario(**asked.change)
    if wanted.model is not None and not context.prices.rates_for(wanted.model, "", clock.now(), 0):
        raise UsageError(
            f"There is no price for the model {wanted.model!r}. Give its full id, such as "
            "claude-sonnet-4-6, or add it under [prices] in the settings."
        )
    query = AuditQuery(context, asked.scope)
    outcome = Outcome()
    with snapshot(context.db):
        found = query.sessions()
        for index, session in enumerate(found):
            if index % 50 == 49:
                context.progress(index, len(found))
            replayed = sessions.replay(context.db, session, context.prices, query.selection)
            for thread in replayed.threads:
                replay(thread.costs, wanted, context.prices, outcome)
        return {
            **query.frame(empty=not found),
            "actual_usd": dollars(outcome.actual),
            "replayed_usd": dollars(outcome.replayed),
            "saving_usd": dollars(outcome.actual - outcome.replayed),
            "basis": "estimated",
            "assumption": "The agent would have acted exactly the same.",
            "change": asked.change,
            "requests": outcome.counts["requests"],
            "unpriced_requests": outcome.counts["unpriced_requests"],
            "results_capped": outcome.counts["results_capped"],
            "compactions_added": outcome.counts["compactions_added"],
            "breaks_avoided": outcome.counts["breaks_avoided"],
            "breaks_added": outcome.counts["breaks_added"],
            "dropped_calls": outcome.counts["dropped_calls"],
            "mcp_servers": sorted(outcome.servers),
        }
