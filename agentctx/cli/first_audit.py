"""An audit for which the user named no period. Where 30 days are empty, it looks further."""

from typing import cast

from agentctx.api.audit import AUDIT, LATEST_HISTORY, FirstAudit, LatestHistory
from agentctx.api.scope import ScopeParams
from agentctx.cli.dispatch import perform


def audit_or_latest(scope: ScopeParams, screen: bool) -> FirstAudit:
    """Return the audit. An empty one keeps its meaning, and gains that of the latest history."""
    result = cast(FirstAudit, perform(AUDIT, scope, screen=screen))
    if "sessions_elsewhere" in result and (found := latest_history(scope)):
        result["latest"] = {**found, "audit": perform(AUDIT, moved(scope, found))}
    return result


def latest_history(scope: ScopeParams) -> LatestHistory | None:
    return perform(LATEST_HISTORY, scope._replace(reingest=False))["found"]


def moved(scope: ScopeParams, found: LatestHistory) -> ScopeParams:
    return scope._replace(since=found["since"], everywhere=found["all_projects"], reingest=False)
