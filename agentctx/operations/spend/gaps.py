"""What stands beside a report's totals: prices that were learned, and cost that was not logged."""

from agentctx.api.base import BesideTotals
from agentctx.core.price_list import bare
from agentctx.core.totals import dollars
from agentctx.operations.base import Context
from agentctx.store import queries, unlogged
from agentctx.store.queries import Scope


def beside_totals(context: Context, scope: Scope) -> BesideTotals:
    return beside(context, scope, unlogged.within(context.db, scope))


def beside(context: Context, scope: Scope, missing: unlogged.Unlogged) -> BesideTotals:
    return {
        "unlogged_usd": dollars(missing.cost),
        "unlogged": {
            "responses": missing.responses,
            "compactions": missing.compactions,
            "searches": missing.searches,
        },
        "learned_models": _learned(context, scope),
        "unmatched_prices": _unmatched(context),
    }


def unknown() -> BesideTotals:
    """Return the same fields for a team's totals. The server is told neither."""
    return {"unlogged_usd": None, "unlogged": None, "learned_models": [], "unmatched_prices": []}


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
