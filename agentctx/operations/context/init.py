"""Setting a repository up, and undoing that."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from agentctx.api import context as api
from agentctx.contextlayer import enrolment, ignores, overview, sync
from agentctx.contextlayer.workspace import ARCHITECTURE, SYMBOLS, Workspace
from agentctx.core.git.command import GitError
from agentctx.core.git.repository import Repository
from agentctx.hooks import git_hooks, launcher
from agentctx.hooks.places import Change, Places
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts, model_features
from agentctx.service import spec


@handles(api.PLAN_INIT)
def plan_init(context: Context, params: api.InRepo) -> api.InitPlan:
    workspace = checkouts.workspace(context, params.repo)
    repository = workspace.require_repository()
    hooks = _install(context, repository, dry_run=True)
    workspace.path(workspace.folder)  # Refuses a folder that is a link out of the repository.
    return {
        "root": str(workspace.root),
        "folder": workspace.folder,
        "hooks": hooks,
        "warnings": [*workspace.warnings, *_warnings(workspace, repository)],
    }


@handles(api.INIT)
def init(context: Context, params: api.InRepo) -> api.Initialised:
    plan, workspace = plan_init(context, params), checkouts.workspace(context, params.repo)
    created = sync.scaffold(workspace)
    outcome = synced(context, workspace, "init")
    outcome["changed"][:0] = created
    enrolment.enrol(workspace)
    plan["hooks"] = _install(context, workspace.require_repository())
    return {**plan, **outcome, "tokenizer": workspace.tokenizer.fetch()}


def synced(context: Context, workspace: Workspace, cause: sync.Cause) -> api.SyncOutcome:
    """Run a sync that the user has asked for, the only kind that may call a model."""
    outcome, name = sync.run(workspace, cause), workspace.own(ARCHITECTURE)
    assert outcome  # Only a hook's sync gives way to git.
    changed = outcome["changed"]
    wanted = model_features.is_wanted(context, "architecture") and not outcome["errors"]
    if wanted and (cause == "sync" or not workspace.tracks(name)):
        write = partial(model_features.overview, context)
        if overview.refresh(workspace, write, name in changed) and name not in changed:
            changed.append(name)
    return outcome


@handles(api.WITHDRAW)
def withdraw(context: Context, params: api.SetupParams) -> api.Withdrawn:
    """Undo `init`, except for the folder, which holds what people wrote."""
    workspace = checkouts.workspace(context, params.repo)
    changes: api.HookChanges = {"root": str(workspace.root), "hooks": [], "warnings": []}
    if not params.dry_run:
        enrolment.withdraw(workspace)
        changes = hook_uninstall(context, api.InRepo(params.repo))
    return {**changes, "folder": workspace.folder, "dry_run": params.dry_run}


@handles(api.HOOK_INSTALL)
def hook_install(context: Context, params: api.SetupParams) -> api.HookChanges:
    workspace = checkouts.workspace(context, params.repo)
    hooks = _install(context, workspace.require_repository(), params.dry_run)
    if not params.dry_run:
        enrolment.enrol(workspace)
    missing = f"The hooks do nothing until `agentctx init` has made {workspace.folder}/."
    warnings = [] if workspace.is_initialised else [missing]
    return {"root": str(workspace.root), "hooks": hooks, "warnings": warnings}


@handles(api.HOOK_UNINSTALL)
def hook_uninstall(context: Context, params: api.InRepo) -> api.HookChanges:
    """Remove the hooks, unless another enrolled repository uses the same folder of hooks."""
    workspace = checkouts.workspace(context, params.repo)
    own, sharing = places(workspace.require_repository()), []
    for other in enrolment.repositories(context.folders):
        with suppress(GitError):
            theirs = places(other)
            shared = theirs.common != own.common and theirs.hooks.resolve() == own.hooks.resolve()
            if shared and launcher.path(theirs).exists():
                sharing.append(other.root)
    changes = git_hooks.uninstall(own, keep_shared=bool(sharing))
    warnings = [f"The hooks in {own.hooks} stay, as {each} uses them too." for each in sharing[:1]]
    return {"root": str(workspace.root), "hooks": _described(changes), "warnings": warnings}


def places(repository: Repository) -> Places:
    return Places(repository.root, repository.common, repository.hooks())


def _install(
    context: Context, repository: Repository, dry_run: bool = False
) -> list[api.HookChange]:
    command = spec.launcher(context.caller.home)
    return _described(git_hooks.install(places(repository), command, dry_run))


def _described(changes: list[Change]) -> list[api.HookChange]:
    return [
        {"hook": hook, "path": str(path), "action": action, "note": note}
        for hook, path, action, note in changes
    ]


def _warnings(workspace: Workspace, repository: Repository) -> Iterator[str]:
    if git_hooks.runs_cram(places(repository)):
        yield "cram-ai's hook rewrites the same files. Remove it with `cram hook uninstall`."
    local = [*ignores.PRIVATE, *([] if workspace.settings.sync.commit_symbols else [SYMBOLS])]
    for name in map(workspace.own, local):
        if repository.git("ls-files", "--", name):
            yield f"{name} is tracked. To have git ignore it: git rm -r --cached {name}"
    if workspace.tracks(name := workspace.own(ARCHITECTURE)):
        yield f"{name} is tracked, so only `agentctx sync` changes it. Agents get it fresh."
