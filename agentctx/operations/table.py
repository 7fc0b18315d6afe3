"""Every operation by name. The daemon and the command line both go through `perform`."""

from importlib import import_module
from typing import Any

from agentctx.core.caller import Caller
from agentctx.core.errors import UsageError
from agentctx.core.folders import Folders, user_folders
from agentctx.ingest.catchup import Progress
from agentctx.operations import context

# The module that has a function of that name.
OPERATIONS = {
    "audit": "audit",
    "compare": "compare",
    "daily_audit": "schedule",
    "digest": "digest",
    "forget": "forget",
    "layer": "audit",
    "report": "report",
    "session": "audit",
    "sources": "sources",
    "spending": "spending",
    "status": "schedule",
    "summarise": "audit",
    "usage": "usage",
    "weekly_digest": "schedule",
    "whatif": "whatif",
}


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
    return dict(operation(opened, **params))
