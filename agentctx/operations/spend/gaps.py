"""What stands beside a report's totals: prices that were learned, and cost that was not logged."""

from collections.abc import Container
from functools import partial

from agentctx.api.base import BesideTotals, Omitted
from agentctx.core.agents import AGENTS
from agentctx.core.memo import Memo
from agentctx.core.model_names import bare
from agentctx.core.totals import dollars
from agentctx.operations.base import Context
from agentctx.store import queries, unlogged
from agentctx.store.queries import Scope

_unlogged: Memo[unlogged.Unlogged] = Memo(4)


def beside_totals(context: Context, scope: Scope) -> BesideTotals:
    missing = context.remembered(_unlogged, scope, partial(unlogged.within, context.db, scope))
    return beside(context, scope, missing)


def beside(context: Context, scope: Scope, missing: unlogged.Unlogged) -> BesideTotals:
    return {
        "unlogged_usd": dollars(missing.cost),
        "unlogged": {
            "responses": missing.responses,
            "compactions": missing.compactions,
            "searches": missing.searches,
        },
        "not_recorded": omitted(_agents(context, scope)),
        "learned_models": _learned(context, scope),
        "unmatched_prices": _unmatched(context),
    }


def unknown(agents: Container[str] = ()) -> BesideTotals:
    """Return the same fields for a team's totals. Of them, the server knows only the agents."""
    return {
        "unlogged_usd": None,
        "unlogged": None,
        "not_recorded": omitted(agents),
        "learned_models": [],
        "unmatched_prices": [],
    }


def omitted(agents: Container[str]) -> list[Omitted]:
    """Return what these agents do not record."""
    return [
        {"agent": key, "note": agent.omits.note, "classes": list(agent.omits.classes)}
        for key, agent in AGENTS.items()
        if agent.omits and key in agents
    ]


def _agents(context: Context, scope: Scope) -> list[str]:
    """Return the agents that omit something and have a request in the scope."""
    omitting = (key for key, agent in AGENTS.items() if agent.omits and scope.agent in (None, key))
    return [key for key in omitting if queries.has_usage(context.db, scope._replace(agent=key))]


def _learned(context: Context, scope: Scope) -> list[str]:
    if not context.prices.learned:
        return []
    used = {bare(str(model)) for model, _ in queries.usage(context.db, scope, "model")}
    names = (
        f"{model}:{tier}".rstrip(":") for model, tier in context.prices.learned if model in used
    )
    return sorted(names)


def _unmatched(context: Context) -> list[str]:
    """Return the user's prices that apply to nothing, as a misspelt one would."""
    if not context.settings.prices:
        return []
    used = [str(model) for model, _ in queries.usage(context.db, Scope(), "model")]
    return context.prices.unmatched([*used, context.settings.models.model])
