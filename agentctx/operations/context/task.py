"""Tasks and their briefs."""

from collections.abc import Iterable
from functools import partial

from agentctx.api import tasks as api
from agentctx.api.base import Text
from agentctx.api.context import InRepo
from agentctx.contextlayer import (
    activity,
    brief,
    catalog,
    delivery,
    enrolment,
    health,
    ignores,
    notes,
    quoting,
    sync,
    targets,
    tasks,
    withholding,
)
from agentctx.contextlayer import symbols as names
from agentctx.contextlayer.excerpts import Excerpt
from agentctx.contextlayer.workspace import ARCHITECTURE, Workspace
from agentctx.core import tokens
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts, model_features, session_files
from agentctx.reading import question


@handles(api.TASK)
def task(context: Context, params: api.TaskParams) -> api.TaskBrief:
    """Make a task's brief and save it.

    An agent's brief is saved only in an enrolled repository, and never in a target.
    """
    text, repo, target, dry_run, by_agent = params
    text = question.abridged(text.replace("\r\n", "\n").encode(errors="replace").decode())
    if not text:
        raise UsageError('The task is empty. Describe it, as in "fix the rate limiter".')
    workspace = checkouts.workspace(context, repo)
    wanted = workspace.settings.task.default_target if target is None else target
    chosen = None if by_agent or (dry_run and not target) else targets.chosen(workspace, wanted)
    head = checkouts.head(workspace)
    sessions = session_files.files_by_session(context, workspace, fresh=not by_agent)
    past = activity.past(workspace.repository, head, sessions)
    warnings = _warnings(workspace, head)
    reorder = None
    if model_features.is_wanted(context, "rerank"):
        reorder = partial(model_features.reranked, context, text)
    made, written, added = brief.make(workspace, text, past, warnings, reorder), [], ""
    try:
        added = tasks.added_to(workspace, text) if workspace.is_initialised else ""
        if not dry_run and (not by_agent or enrolment.is_enrolled(workspace)):
            written = delivery.begin(workspace, text, made.body, head, chosen)
    except AgentctxError as error:
        if not by_agent:
            raise
        made.sections.insert(0, f"Warning: the brief was not saved. {error}")
    whole = delivery.as_delivered(text, made.body, withholding.for_agent(workspace.denials, added))
    return {
        "task": text,
        "files": [
            {"path": h.path, "score": round(h.score, 3), "signals": h.signals} for h in made.hits
        ],
        "guess": made.is_guess,
        "excerpts": _described(made.excerpts),
        "notes": [{"id": note.id, "title": note.title} for note in made.notes],
        "brief": whole,
        "estimated_tokens": tokens.estimate(whole),
        "budget": workspace.settings.budgets.task,
        "written": written,
        "warnings": warnings,
    }


@handles(api.SAVED_TASK)
def saved_task(context: Context, params: api.SavedTaskParams) -> api.SavedTask:
    """Return a task's file, with what was added to it since the brief was made."""
    workspace = checkouts.workspace(context, params.repo)
    saved = tasks.saved(workspace, params.text)
    warnings = _warnings(workspace, checkouts.head(workspace)) if saved else []
    return {"text": withholding.for_agent(workspace.denials, saved), "warnings": warnings}


@handles(api.ADD)
def add(context: Context, params: api.AddParams) -> api.Added:
    """Add quotes from files to a task. An agent gets the quotes even if no task is set."""
    paths, wanted, to, repo, by_agent = params
    workspace = checkouts.workspace(context, repo)
    about = to or tasks.current(workspace)
    quotes = quoting.requested(workspace, paths, wanted, about)
    if not by_agent:
        workspace.require_folder()
    if not by_agent or (enrolment.is_enrolled(workspace) and tasks.saved(workspace, to)):
        delivery.extend(workspace, to, list(quotes.values()), to_targets=not by_agent)
    return {"task": about, "excerpts": _described(quotes), "text": "\n\n".join(quotes.values())}


@handles(api.PROLONG)
def prolong(context: Context, params: InRepo) -> api.Prolonged:
    workspace = checkouts.initialised(context, params.repo)
    with workspace.changing():
        ignores.protect_tasks(workspace)
        kept = tasks.prolong(workspace)
    return {"task": kept, "grace_seconds": workspace.settings.task.grace_seconds}


@handles(api.TASK_HISTORY)
def task_history(context: Context, params: api.HistoryParams) -> api.TaskHistory:
    return {"tasks": tasks.history(checkouts.workspace(context, params.repo))[: params.limit]}


@handles(api.SYMBOLS)
def symbols(context: Context, params: api.SymbolsParams) -> Text:
    """List definitions from the working tree, which needs no `init` and is never stale."""
    listing = partial(names.search, params.query) if params.query.strip() else names.listing
    return {"text": catalog.consult(checkouts.workspace(context), listing)}


@handles(api.DOCUMENT)
def document(context: Context, params: api.DocumentParams) -> Text:
    workspace = checkouts.initialised(context, None)
    if params.name == ARCHITECTURE:
        from agentctx.operations.context import learned  # A brief has no use for the audit.

        if context.ingest_progress() is None:
            context.catch_up()
        text = sync.served_map(workspace, learned.usual_commands(context, workspace))
        return {"text": withholding.for_agent(workspace.denials, text)}
    if kind := next((each for each in notes.KINDS if each.file == params.name), None):
        return {"text": notes.in_force(workspace, kind, titles=True)}
    return {"text": workspace.text(workspace.own(params.name))}


def _described(excerpts: Iterable[Excerpt]) -> list[api.QuotedLines]:
    return [{"path": e.path, "start": e.start, "end": e.end, "name": e.name} for e in excerpts]


def _warnings(workspace: Workspace, head: str) -> list[str]:
    if not (workspace.repository and workspace.is_initialised):
        return workspace.warnings
    try:
        checked = health.check(workspace, head, thorough=False, for_brief=True)
        return [*checked["problems"], *workspace.warnings]
    except AgentctxError as error:
        return [str(error), *workspace.warnings]
