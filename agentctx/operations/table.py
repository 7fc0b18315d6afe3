"""Every operation by name. The daemon and the command line both go through `perform`."""

from importlib import import_module
from typing import Any

from agentctx.core.caller import Caller
from agentctx.core.errors import UsageError
from agentctx.core.folders import Folders, user_folders
from agentctx.ingest.catchup import Progress
from agentctx.operations import context

# Each module, and its functions that are operations.
_MODULES = {
    "alerting": "alerts mute_alerts unmute_alerts",
    "audit": "audit layer session summarise",
    "briefing": "add prolong saved_task symbols task task_history",
    "compare": "compare",
    "contrasting": "counterfactual",
    "corpus_mining": "rig_mine",
    "delivery_costs": "benchmark",
    "digest": "digest past_digests",
    "enrolling": "hook_install hook_uninstall init withdraw",
    "exporting": "export",
    "fixing": "apply_fix fixes undo_fix",
    "forget": "forget",
    "freshness": "health refresh sync",
    "handing_off": "handoff previous_session restoration",
    "improving": "improve improve_by_replay",
    "learning": "gotchas review_lessons",
    "modelling": "models use_model",
    "notekeeping": "decide document gotcha list_notes mine review",
    "observing": "rig_observe",
    "policies": "policy use_policy",
    "pulse": "pulse",
    "readers": "log read search",
    "refereeing": "rig rig_report rig_verify",
    "report": "report",
    "routing": "route",
    "savings": "savings",
    "schedule": "daily_audit status weekly_digest",
    "sessions": "list_sessions",
    "sources": "acknowledge_skips sources",
    "spending": "spending",
    "statusline": "statusline",
    "store_upkeep": "backup_due daily_backup store_backup store_merge",
    "team_leaving": "team_leave",
    "team_pushing": "team_push team_push_due team_status",
    "team_reports": "team_audit team_usage",
    "usage": "usage",
    "whatif": "whatif",
}
OPERATIONS = {name: module for module, names in _MODULES.items() for name in names.split()}


def run(
    name: str,
    params: dict[str, Any],
    caller: Caller,
    progress: Progress = context.unwatched,
    folders: Folders | None = None,
) -> context.Result:
    with context.opened(caller, folders or user_folders(), progress) as opened:
        return perform(opened, name, params)


def perform(opened: context.Context, name: str, params: dict[str, Any]) -> context.Result:
    if name not in OPERATIONS:
        raise UsageError(f"There is no operation called {name!r}.")
    operation = getattr(import_module(f"{__package__}.{OPERATIONS[name]}"), name)
    result = dict(operation(opened, **params))
    return result | {"notices": opened.warnings} if opened.warnings else result
