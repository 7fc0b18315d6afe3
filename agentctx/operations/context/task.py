"""Tasks and their briefs."""

from functools import partial

from agentctx.contextlayer import (
    brief,
    catalog,
    delivery,
    enrolment,
    health,
    ignores,
    quoting,
    related_files,
    targets,
    tasks,
)
from agentctx.contextlayer import symbols as names
from agentctx.contextlayer.excerpts import Excerpt
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import tokens
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.operations.base import Context, Result
from agentctx.operations.context import checkouts, model_features, session_files
from agentctx.reading import question


def task(
    context: Context,
    text: str,
    repo: str | None = None,
    target: str | None = None,
    dry_run: bool = False,
    by_agent: bool = False,
) -> Result:
    """An agent's call writes its slot, in an enrolled repository, and never a target."""
    text = question.abridged(text.replace("\r\n", "\n").encode(errors="replace").decode())
    if not text:
        raise UsageError('The task is empty. Describe it, as in "fix the rate limiter".')
    workspace = checkouts.workspace(context, repo)
    wanted = workspace.settings.task.default_target if target is None else target
    chosen = None if by_agent or (dry_run and not target) else targets.chosen(workspace, wanted)
    head = checkouts.head(workspace)
    sessions = session_files.files_by_session(context, workspace, fresh=not by_agent)
    past = related_files.Past(related_files.of_commits(workspace.repository, head), sessions)
    warnings = _warnings(workspace, head)
    reorder = (
        partial(model_features.reranked, context, text)
        if model_features.is_wanted(context, "rerank")
        else None
    )
    made, written, added = brief.make(workspace, text, past, warnings, reorder), [], ""
    try:
        added = tasks.added_to(workspace, text) if workspace.is_initialised else ""
        if not dry_run and (not by_agent or enrolment.is_enrolled(workspace)):
            written = delivery.begin(workspace, text, made.body, head, chosen)
    except AgentctxError as error:
        if not by_agent:
            raise
        made.sections.insert(0, f"Warning: the brief was not saved. {error}")
    whole = delivery.as_delivered(text, made.body, added)
    return {
        "task": text,
        "files": [
            {"path": h.path, "score": round(h.score, 3), "signals": h.signals} for h in made.hits
        ],
        "excerpts": _plain(made.excerpts),
        "notes": [{"id": note.id, "title": note.title} for note in made.notes],
        "brief": whole,
        "estimated_tokens": tokens.estimate(whole),
        "budget": workspace.settings.budgets.task,
        "written": written,
        "warnings": warnings,
    }


def saved_task(context: Context, text: str = "", repo: str | None = None) -> Result:
    """The file of this task, or of the current one, with what was added to it since."""
    workspace = checkouts.workspace(context, repo)
    saved = tasks.saved(workspace, text)
    warnings = _warnings(workspace, checkouts.head(workspace)) if saved else []
    return {"text": saved, "warnings": warnings}


def add(
    context: Context,
    paths: list[str],
    symbols: list[str],
    to: str = "",
    repo: str | None = None,
    by_agent: bool = False,
) -> Result:
    """Adds to the task `to`, or to the current one. An agent gets the text even without a task."""
    workspace = checkouts.workspace(context, repo)
    about = to or tasks.current(workspace)
    quotes = quoting.requested(workspace, paths, symbols, about)
    if not by_agent:
        workspace.require_folder()
    if not by_agent or (enrolment.is_enrolled(workspace) and tasks.saved(workspace, to)):
        delivery.extend(workspace, to, list(quotes.values()), to_targets=not by_agent)
    return {"task": about, "excerpts": _plain(list(quotes)), "text": "\n\n".join(quotes.values())}


def prolong(context: Context, repo: str | None = None) -> Result:
    workspace = checkouts.initialised(context, repo)
    with workspace.changing():
        ignores.protect_tasks(workspace)
        kept = tasks.prolong(workspace)
    return {"task": kept, "grace_seconds": workspace.settings.task.grace_seconds}


def task_history(context: Context, limit: int = 20, repo: str | None = None) -> Result:
    return {"tasks": tasks.history(checkouts.workspace(context, repo))[:limit]}


def symbols(context: Context, query: str = "", repo: str | None = None) -> Result:
    """From the working tree, so it needs no `init` and is never stale."""
    workspace = checkouts.workspace(context, repo)
    if not query.strip():
        return {"text": catalog.consult(workspace, names.listing)}
    return {"text": catalog.consult(workspace, lambda *known: names.search(query, *known))}


def _plain(excerpts: list[Excerpt]) -> list[Result]:
    return [{"path": e.path, "start": e.start, "end": e.end, "name": e.name} for e in excerpts]


def _warnings(workspace: Workspace, head: str) -> list[str]:
    if not (workspace.repository and workspace.is_initialised):
        return workspace.warnings
    try:
        checked = health.check(workspace, head, thorough=False, for_brief=True)
        return [*checked["problems"], *workspace.warnings]
    except AgentctxError as error:
        return [str(error), *workspace.warnings]
