"""Showing, checking and choosing the reading policy."""

from pathlib import Path
from typing import NamedTuple

from agentctx.api import readers as api
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.confinement import confined, open_regular
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.text_files import text_of
from agentctx.operations import settings_files
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts
from agentctx.reading import policy as policies
from agentctx.reading.policy import SHIPPED, Policy

_YAML = (".yaml", ".yml")


class Chosen(NamedTuple):
    policy: Policy
    text: str
    name: str
    source: str


def chosen(workspace: Workspace, given: str | None = None) -> Chosen:
    caller, shared = workspace.caller, workspace.settings.reading.policy
    variable, value = caller.variable("POLICY")
    if given or value:
        name, source = given or value, "the command line" if given else variable
        path = Path(caller.absolute(name))
    elif shared:
        name, source = shared, workspace.own("config.toml")
        path = workspace.root if name in SHIPPED else workspace.path(name)
    else:
        own = workspace.user_settings.reading.policy
        name, source = (own, str(workspace.folders.settings)) if own else ("default", "the default")
        path = Path(caller._replace(cwd=str(workspace.folders.config)).absolute(name))
    if name not in SHIPPED and not (given or value) and path.suffix.lower() not in _YAML:
        raise UsageError(
            f"The policy {name}, from {source}, is not a .yaml file, default or full. Correct it."
        )
    try:
        with open_regular(SHIPPED.get(name, path).resolve()) as file:
            text = text_of(file.read(4 * policies.LARGEST + 8))
    except OSError as error:
        raise AgentctxError(
            f"Cannot read the policy {name}, from {source}: {error.strerror}. Name a YAML file, or "
            f"one of {', '.join(SHIPPED)}."
        ) from None
    return Chosen(policies.parse(text, name), text, name, source)


@handles(api.POLICY)
def policy(context: Context, params: api.PolicyParams) -> api.PolicyText:
    found = chosen(checkouts.workspace(context, params.repo), params.name)
    rules = [vars(rule) | {"kind": list(rule.kind)} for rule in found.policy.rules]
    return {"name": found.name, "source": found.source, "text": found.text, "rules": rules}


@handles(api.USE_POLICY)
def use_policy(context: Context, params: api.UsePolicyParams) -> api.PolicySet:
    name, shared, repo = params
    workspace = (checkouts.initialised if shared else checkouts.workspace)(context, repo)
    chosen(workspace, name)
    if name not in SHIPPED:
        if (path := Path(context.caller.absolute(name))).suffix.lower() not in _YAML:
            raise UsageError(f"{name} is not a .yaml file. Rename it.")
        name = str(confined(workspace.root, path).relative_to(workspace.root) if shared else path)
    changes: settings_files.Changes = {("reading", "policy"): name}
    if shared:
        file = workspace.own("config.toml")
        with workspace.changing():
            workspace.edit(file, lambda text, _: settings_files.changed(text, changes))
    else:
        file = str(context.folders.settings)
        settings_files.save(context.folders.settings, changes)
    overridden = context.caller.variable("POLICY")[0]
    if not shared and workspace.settings.reading.policy:
        overridden = overridden or workspace.own("config.toml")
    return {"name": name, "file": file, "overridden_by": overridden or None}
