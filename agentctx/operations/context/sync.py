"""Keeping `.ai-context/` in step with HEAD, and saying how far behind it is."""

from collections.abc import Iterator

from agentctx.api import context as api
from agentctx.client import daemon_process
from agentctx.contextlayer import activity, enrolment, ignores, notes, outdated, tasks
from agentctx.contextlayer import health as checks
from agentctx.contextlayer import sync as syncing
from agentctx.contextlayer.workspace import ARCHITECTURE
from agentctx.core.errors import AgentctxError
from agentctx.core.projects import storable
from agentctx.hooks import git_hooks, launcher
from agentctx.hooks.places import HOOKS
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts, init
from agentctx.views import context as views

# git runs these hooks before it has cleared away the state of a rebase, a merge or a pick.
LINGERING = {"post-rewrite": 10, "post-checkout": 5, "post-merge": 5, "post-commit": 1}


@handles(api.SYNC)
def sync(context: Context, params: api.InRepo) -> api.Synced:
    workspace = checkouts.initialised(context, params.repo)
    name = workspace.own(ARCHITECTURE)
    if workspace.require_repository().is_busy() and not checks.is_conflicted(workspace.text(name)):
        raise AgentctxError(
            "Nothing was written, as git is in the middle of a rebase, a merge or a cherry-pick. "
            "Finish or abort it first."
        )
    outcome = init.synced(context, workspace, "sync")
    return {"root": str(workspace.root), **outcome, "warnings": workspace.warnings}


@handles(api.REFRESH)
def refresh(context: Context, params: api.RefreshParams) -> api.Refreshed:
    """Sync because HEAD has moved. Nobody asked, so only an enrolled repository is written in."""
    workspace, event = checkouts.workspace(context, params.repo), params.event
    if (repository := workspace.repository) and launcher.path(init.places(repository)).exists():
        from agentctx.core.git import journal  # `sync` has no use for its masking.

        journal.update(repository)
    if not repository or not workspace.is_initialised:
        return {}
    if not enrolment.is_enrolled(workspace):
        # The script lies in .git, which no clone brings along: this repository has been moved.
        if not (event and launcher.path(init.places(repository)).exists()):
            return {}
        enrolment.enrol(workspace)
    ignores.overtake(workspace)  # At once, as the user's next command may be `git add -A`.
    enrolment.add_token(workspace)
    idle = daemon_process.eventually(lambda: not repository.is_busy(), LINGERING.get(event, 0))
    if not idle or (outcome := syncing.run(workspace, "hook")) is None:
        return {"busy": True}
    if not event:  # In the daemon, which will be asked for this next.
        activity.past(repository, repository.head(), [])
    return api.Refreshed(
        changed=outcome["changed"], ended_task=outcome["ended_task"], errors=outcome["errors"]
    )


@handles(api.HEALTH)
def health(context: Context, params: api.HealthParams) -> api.Health:
    from agentctx.operations.context import gotchas  # `sync` has no use for the audit's modules.

    workspace = checkouts.workspace(context, params.repo)
    repository = workspace.require_repository()
    result: api.Health = {
        "root": str(workspace.root),
        "folder": workspace.folder,
        "initialised": False,
        "staleness": {"score": None, "band": "unknown", "commits": None},
        "problems": [f"There is no {workspace.folder}/ here. Run `agentctx init`."],
    }
    if not workspace.is_initialised:
        return result
    running = git_hooks.installed(init.places(repository))
    written = {kind: notes.read(workspace, kind) for kind in notes.KINDS}
    enrolled, head = enrolment.is_enrolled(workspace), repository.head()
    if params.catch_up and enrolled and context.ingest_progress() is None:
        context.catch_up()
    return {
        **result,
        "initialised": True,
        "enrolled": enrolled,
        **checks.check(workspace, head),
        "hooks": {hook: hook in running for hook in HOOKS},
        "task": tasks.current(workspace) or None,
        "decisions": sum(note.status == "accepted" for note in written[notes.DECISIONS]),
        "pending_decisions": sum(note.status == "pending" for note in written[notes.DECISIONS]),
        "gotchas": sum(note.status == "accepted" for note in written[notes.GOTCHAS]),
        "pending_gotchas": len(gotchas.pending(context, workspace)),
        "outdated": outdated.entries(workspace, head),
        "warnings": workspace.warnings,
    }


def contexts(context: Context) -> Iterator[api.ContextState]:
    """Yield the state of each enrolled repository, for the digest."""
    for repository in enrolment.repositories(context.folders):
        root = storable(str(repository.root))
        try:
            workspace = checkouts.workspace(context, str(repository.root))
            if workspace.is_initialised:
                checked = checks.check(workspace, head := repository.head(), thorough=False)
                old, stale = outdated.entries(workspace, head), checked["staleness"]
                problems = [*checked["problems"], *views.outdated(old)]
                yield {"root": root, "outdated": old, "staleness": stale, "problems": problems}
        except AgentctxError as error:
            problems = [storable(str(error))]
            yield {"root": root, "outdated": [], "staleness": None, "problems": problems}
