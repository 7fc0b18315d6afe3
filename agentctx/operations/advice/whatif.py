"""What the same history would have cost under a change."""

from dataclasses import asdict
from typing import Any

from agentctx.audit import sessions
from agentctx.audit.whatif import Outcome, Scenario, replay
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.core.totals import dollars
from agentctx.operations.base import Context, Result
from agentctx.operations.spend.scoping import AuditQuery
from agentctx.store.database import snapshot

_COUNTS = (
    *("requests", "unpriced_requests", "results_capped", "compactions_added"),
    *("breaks_avoided", "breaks_added", "dropped_calls"),
)


def whatif(context: Context, change: dict[str, Any], **scope: Any) -> Result:
    wanted = Scenario(**change)
    if wanted.model is not None and not context.prices.rates_for(wanted.model, "", clock.now(), 0):
        raise UsageError(
            f"There is no price for the model {wanted.model!r}. Give its full id, such as "
            "claude-sonnet-4-6, or add it under [prices] in the settings."
        )
    query = AuditQuery(context, **scope)
    outcome = Outcome()
    with snapshot(context.db):
        found = query.sessions()
        for index, session in enumerate(found):
            if index % 50 == 49:
                context.progress(index, len(found))
            replayed = sessions.replay(context.db, session, context.prices, query.selection)
            for thread in replayed.threads:
                replay(thread.account, wanted, context.prices, outcome)
        result = {
            "actual_usd": dollars(outcome.actual),
            "replayed_usd": dollars(outcome.replayed),
            "saving_usd": dollars(outcome.actual - outcome.replayed),
            "basis": "estimated",
            "assumption": "The agent would have acted exactly the same.",
            "change": {name: value for name, value in asdict(wanted).items() if value},
            **{name: outcome.counts[name] for name in _COUNTS},
            "mcp_servers": sorted(outcome.servers),
        }
        if not found:
            result["sessions_elsewhere"] = query.elsewhere()
        return query.framed(result)
