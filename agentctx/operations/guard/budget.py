"""Which of the budgets that stop are spent."""

from agentctx.api import guard as api
from agentctx.audit.alerts import budgets
from agentctx.core import clock
from agentctx.core.prices import NONE
from agentctx.core.totals import Totals
from agentctx.operations.base import Context, handles
from agentctx.operations.guard.sessions import catch_up, stored
from agentctx.store import alerts, queries, rollups
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope


@handles(api.GUARD_BUDGET)
def guard_budget(context: Context, where: api.HookSession) -> api.Overruns:
    budget, now = context.settings.alerts.budget, clock.now()
    if not budget.enabled or budget.action != "stop" or _is_lifted(context, where.session, now):
        return {"overruns": []}
    periods = list(budgets.periods(budget, now, context.zone))
    # Some agents name a subagent's file for itself alone, so a session needs the last day's too.
    catch_up(context, where, min([now - clock.DAY, *(period.start for period in periods)]))
    if context.prices.overrides != NONE:
        rollups.shadow(context.db, context.prices)
    with snapshot(context.db):
        standings = [each.standing(_usage(context, each.start, each.end)) for each in periods]
        if budget.session_usd and (session := stored(context, where.agent, where.session)):
            sums = rollups.by_model(context.db, session.id)
            standings.append(budgets.Standing("Session", budget.session_usd, *budgets.spent(sums)))
    return {
        "overruns": [
            {
                "name": each.name.lower(),
                "setting": f"alerts.budget.{each.name.lower()}_usd",
                "spent_usd": each.spent,
                "limit_usd": each.limit,
                "remark": each.remark,
            }
            for each in standings
            if each.has_reached(100)
        ]
    }


def _usage(context: Context, since: int, until: int) -> list[Totals]:
    return [sums for _, sums in queries.usage(context.db, Scope(since, until), "model")]


def _is_lifted(context: Context, session: str, now: int) -> bool:
    """Return whether budgets are muted by name and for a while. Other mutes only ask for quiet."""
    return any(
        mute.kind == "budget" and mute.session in (None, session)
        for mute in alerts.load(context.folders).mutes
        if now < mute.until < clock.FOREVER
    )
