"""Setting a repository up, and undoing that."""

from contextlib import suppress
from dataclasses import asdict
from functools import partial

from agentctx.contextlayer import enrolment, ignores, overview, sync
from agentctx.contextlayer.workspace import ARCHITECTURE, SYMBOLS, Workspace
from agentctx.core.git.command import GitError
from agentctx.core.git.repository import Repository
from agentctx.hooks import git_hooks, launcher
from agentctx.hooks.places import Change, Places
from agentctx.operations.base import Context, Result
from agentctx.operations.context import checkouts, model_features
from agentctx.service import spec


def init(context: Context, repo: str | None = None, dry_run: bool = False) -> Result:
    workspace = checkouts.workspace(context, repo)
    repository = workspace.require_repository()
    hooks = _install(context, repository, dry_run=True)
    workspace.path(workspace.folder)
    result: Result = {"root": str(workspace.root), "folder": workspace.folder, "hooks": hooks}
    result["warnings"] = workspace.warnings + _warnings(workspace, repository)
    if dry_run:
        return result
    created = sync.scaffold(workspace)
    outcome = synced(context, workspace, "init")
    outcome.changed[:0] = created
    enrolment.enrol(workspace)
    hooks = _install(context, repository)
    return result | asdict(outcome) | {"hooks": hooks, "tokenizer": workspace.tokenizer.fetch()}


def synced(context: Context, workspace: Workspace, cause: sync.Cause) -> sync.Outcome:
    """A sync that the user has asked for, which alone may call a model."""
    outcome, name = sync.run(workspace, cause) or sync.Outcome(), workspace.own(ARCHITECTURE)
    wanted = model_features.is_wanted(context, "architecture") and not outcome.errors
    if wanted and (cause == "sync" or not workspace.tracks(name)):
        write = partial(model_features.overview, context)
        if overview.refresh(workspace, write, name in outcome.changed):
            outcome.changed = list(dict.fromkeys([*outcome.changed, name]))
    return outcome


def withdraw(context: Context, repo: str | None = None, dry_run: bool = False) -> Result:
    """The folder stays: it holds what people wrote."""
    workspace = checkouts.workspace(context, repo)
    result = {"root": str(workspace.root), "folder": workspace.folder, "dry_run": dry_run}
    if dry_run:
        return result
    enrolment.withdraw(workspace)
    return result | hook_uninstall(context, repo)


def hook_install(context: Context, repo: str | None = None, dry_run: bool = False) -> Result:
    workspace = checkouts.workspace(context, repo)
    hooks = _install(context, workspace.require_repository(), dry_run)
    if not dry_run:
        enrolment.enrol(workspace)
    missing = f"The hooks do nothing until `agentctx init` has made {workspace.folder}/."
    warnings = [missing] * (not workspace.is_initialised)
    return {"root": str(workspace.root), "hooks": hooks, "warnings": warnings}


def hook_uninstall(context: Context, repo: str | None = None) -> Result:
    workspace = checkouts.workspace(context, repo)
    own, sharing = places(workspace.require_repository()), []
    for other in enrolment.repositories(context.folders):
        with suppress(GitError):
            theirs = places(other)
            shared = theirs.common != own.common and theirs.hooks.resolve() == own.hooks.resolve()
            sharing += [str(other.root)] * (shared and launcher.path(theirs).exists())
    changes = git_hooks.uninstall(own, keep_shared=bool(sharing))
    warnings = [f"The hooks in {own.hooks} stay, as {each} uses them too." for each in sharing[:1]]
    return {"root": str(workspace.root), "hooks": _plain(changes), "warnings": warnings}


def places(repository: Repository) -> Places:
    return Places(repository.root, repository.common, repository.hooks())


def _install(context: Context, repository: Repository, dry_run: bool = False) -> list[Result]:
    return _plain(
        git_hooks.install(places(repository), spec.launcher(context.caller.home), dry_run)
    )


def _plain(changes: list[Change]) -> list[Result]:
    return [each._asdict() | {"path": str(each.path)} for each in changes]


def _warnings(workspace: Workspace, repository: Repository) -> list[str]:
    found = []
    if git_hooks.runs_cram(places(repository)):
        found.append(
            "cram-ai's hook rewrites the same files. Remove it with `cram hook uninstall`."
        )
    local = [*ignores.PRIVATE, *([] if workspace.settings.sync.commit_symbols else [SYMBOLS])]
    for name in map(workspace.own, local):
        if repository.git("ls-files", "--", name):
            found.append(f"{name} is tracked. To have git ignore it: git rm -r --cached {name}")
    if workspace.tracks(name := workspace.own(ARCHITECTURE)):
        found.append(f"{name} is tracked, so only `agentctx sync` changes it. Agents get it fresh.")
    return found
