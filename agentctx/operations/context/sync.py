"""Keeping `.ai-context/` in step with HEAD, and saying how far behind it is."""

from dataclasses import asdict

from agentctx.client import daemon_process
from agentctx.contextlayer import enrolment, ignores, notes, outdated, related_files, tasks
from agentctx.contextlayer import health as checks
from agentctx.contextlayer import sync as syncing
from agentctx.contextlayer.workspace import ARCHITECTURE
from agentctx.core import context_phrases
from agentctx.core.errors import AgentctxError
from agentctx.core.projects import storable
from agentctx.hooks import git_hooks, launcher
from agentctx.hooks.places import HOOKS
from agentctx.operations.base import Context, Result
from agentctx.operations.context import checkouts, init

# git runs these hooks before it has cleared away the state of a rebase, a merge or a pick.
LINGERING = {"post-rewrite": 10, "post-checkout": 5, "post-merge": 5, "post-commit": 1}


def sync(context: Context, repo: str | None = None) -> Result:
    workspace = checkouts.initialised(context, repo)
    name = workspace.own(ARCHITECTURE)
    if workspace.require_repository().is_busy() and not checks.is_conflicted(workspace.text(name)):
        raise AgentctxError(
            "Nothing was written, as git is in the middle of a rebase, a merge or a cherry-pick. "
            "Finish or abort it first."
        )
    outcome = init.synced(context, workspace, "sync")
    return {"root": str(workspace.root), **asdict(outcome), "warnings": workspace.warnings}


def refresh(context: Context, repo: str | None = None, event: str = "") -> Result:
    """A sync that nobody asked for: HEAD has moved. `busy` says to try again later."""
    workspace = checkouts.workspace(context, repo)
    if not (repository := workspace.repository) or not workspace.is_initialised:
        return {}
    if not enrolment.is_enrolled(workspace):
        # The script lies in .git, which no clone brings along: this repository has been moved.
        if not (event and launcher.path(init.places(repository)).exists()):
            return {}
        enrolment.enrol(workspace)
    ignores.exclude(workspace)  # At once, as the user's next command may be `git add -A`.
    enrolment.add_token(workspace)
    idle = daemon_process.eventually(lambda: not repository.is_busy(), LINGERING.get(event, 0))
    if not idle or (outcome := syncing.run(workspace, "hook")) is None:
        return {"busy": True}
    if not event:  # In the daemon, which will be asked for this next.
        related_files.of_commits(repository, repository.head())
    return asdict(outcome)


def health(context: Context, repo: str | None = None, catch_up: bool = False) -> Result:
    """Only with `catch_up` does it wait for new transcripts, which an agent should not."""
    from agentctx.operations.context import gotchas  # `sync` has no use for the audit's modules.

    workspace = checkouts.workspace(context, repo)
    repository = workspace.require_repository()
    result = {"root": str(workspace.root), "folder": workspace.folder}
    if not workspace.is_initialised:
        unknown = {"score": None, "band": "unknown", "commits": None}
        problem = f"There is no {workspace.folder}/ here. Run `agentctx init`."
        return {**result, "initialised": False, "staleness": unknown, "problems": [problem]}
    running = git_hooks.installed(init.places(repository))
    written = {kind: notes.read(workspace, kind) for kind in notes.KINDS}
    enrolled, head = enrolment.is_enrolled(workspace), repository.head()
    if catch_up and enrolled and context.backlog() is None:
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
        "outdated": [each._asdict() for each in outdated.entries(workspace, head)],
        "warnings": workspace.warnings,
    }


def contexts(context: Context) -> list[Result]:
    """Every enrolled repository, for the digest."""
    found = []
    for repository in enrolment.repositories(context.folders):
        row: Result = {"root": storable(str(repository.root)), "outdated": []}
        try:
            workspace = checkouts.workspace(context, str(repository.root))
            if workspace.is_initialised:
                checked = checks.check(workspace, head := repository.head(), thorough=False)
                row["outdated"] = [each._asdict() for each in outdated.entries(workspace, head)]
                problems = checked["problems"] + context_phrases.outdated(row)
                found.append(row | {"staleness": checked["staleness"], "problems": problems})
        except AgentctxError as error:
            found.append(row | {"staleness": None, "problems": [storable(str(error))]})
    return found
