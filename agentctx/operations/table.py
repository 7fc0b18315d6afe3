"""Every operation by name. The daemon and the command line both go through `call`."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from agentctx.api.base import Op, P, R, Reply, unflattened
from agentctx.core.caller import Caller
from agentctx.core.errors import UsageError
from agentctx.core.folders import Folders, user_folders
from agentctx.ingest.catchup import Progress
from agentctx.operations import base

# Each module, and its functions that are operations.
_MODULES = {
    "advice.fix": "apply_fix apply_plan fixes show_plan undo_fix undo_plan",
    "advice.whatif": "whatif",
    "context.benchmark": "benchmark",
    "context.decisions": "decide decisions gotcha mine review",
    "context.gotchas": "gotchas review_lessons",
    "context.init": "hook_install hook_uninstall init plan_init withdraw",
    "context.sync": "health refresh sync",
    "context.task": "add document prolong saved_task symbols task task_history",
    "guard.budget": "guard_budget",
    "guard.handoff": "guard_handoff",
    "guard.occasion": "guard_occasion",
    "reading.handoff": "handoff previous_session restoration",
    "reading.policy_choice": "policy use_policy",
    "reading.prompt_words": "prompt_words",
    "reading.readers": "log read search",
    "reading.route": "route",
    "reading.savings": "savings",
    "rig.counterfactual": "counterfactual",
    "rig.improve": "improve improve_by_replay improve_plan",
    "rig.mine": "rig_mine",
    "rig.observe": "rig_observe",
    "rig.rig": "rig rig_plan rig_report rig_verify",
    "setup.change_stamp": "change_stamp",
    "setup.models": "models",
    "own_totals": "check_sources",
    "setup.sample": "sample",
    "setup.sources": "acknowledge_skips sources",
    "skims": "complete_skims skim_backlog skims_due",
    "spend.alerts": "alerts mute_alerts unmute_alerts",
    "spend.audit": "audit latest_history layer session",
    "spend.compare": "compare",
    "spend.digest": "digest past_digests",
    "spend.export": "export",
    "spend.limits": "limits",
    "spend.own_session": "spending",
    "spend.explorer.explorer": "explorer",
    "spend.report": "report",
    "spend.schedule": "daily_audit due_jobs status weekly_digest",
    "spend.sessions": "list_sessions",
    "spend.statusline": "statusline",
    "spend.unit_usage": "unit_usage",
    "spend.usage": "usage",
    "spend.work": "work",
    "store.forget": "forget",
    "store.upkeep": "backup_due daily_backup store_backup store_merge",
    "summarising": "summarise",
    "team.leave": "team_leave",
    "team.push": "team_push team_push_due team_status",
    "team.reports": "team_audit team_usage",
}
# The operations of these modules load the audit, and a person waits for them rather than an agent.
_REPORTS = {
    *("advice.fix", "advice.whatif", "own_totals", "spend.audit", "spend.compare", "spend.digest"),
    *("spend.limits", "spend.report", "spend.unit_usage", "spend.work"),
}
OPERATIONS = {name: module for module, names in _MODULES.items() for name in names.split()}


def call(
    op: Op[P, R],
    params: P,
    caller: Caller,
    progress: Progress = base.unwatched,
    folders: Folders | None = None,
) -> R:
    """Run the operation in this process."""
    with base.opened(caller, folders or user_folders(), progress) as context:
        return call_in(context, op, params)


def call_in(context: base.Context, op: Op[P, R], params: P) -> R:
    """Run the operation with a store that is open already."""
    result: R = _find(op.name)[1](context, params)
    if context.warnings:
        result["notices"] = context.warnings
    return result


def run(
    name: str,
    params: dict[str, Any],
    caller: Caller,
    progress: Progress = base.unwatched,
    folders: Folders | None = None,
) -> Reply:
    """Run an operation that is named in text, as on the socket."""
    op = _find(name)[0]
    result: Reply = call(op, unflattened(op.params, params), caller, progress, folders)
    return result


def is_report(name: str) -> bool:
    return OPERATIONS.get(name) in _REPORTS


def may_use_a_model(name: str) -> bool:
    return _find(name)[0].runs == "caller-if-model"


def _find(name: str) -> tuple[Op[Any, Any], Callable[..., Any]]:
    if name not in OPERATIONS:
        raise UsageError(f"There is no operation called {name!r}.")
    import_module(f"{__package__}.{OPERATIONS[name]}")
    return base.HANDLERS[name]
