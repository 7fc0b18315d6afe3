"""The context layer's tools."""

import re
from collections.abc import Callable
from typing import Annotated

from msgspec import Meta

from agentctx.api import tasks
from agentctx.api.context import BENCHMARK, HEALTH, BenchmarkParams, HealthParams
from agentctx.api.notes import DECIDE, DecideParams
from agentctx.core.text import shown
from agentctx.daemon.mcp.tools.tool import Arguments, Call, Tool, page
from agentctx.views import context as context_views
from agentctx.views import tasks as task_views
from agentctx.views.blocks import Line
from agentctx.views.render.text import render

Offset = Annotated[int, Meta(ge=0)]
_WHOLE_BRIEF = '`agentctx task "THE TASK" --dry-run` prints all of the brief'


class TaskArguments(Arguments):
    task: str = ""


class Proposal(Arguments):
    text: str
    reason: str = ""
    alternatives: str = ""
    files: str = ""


class Paged(Arguments):
    offset: Offset = 0


class SymbolArguments(Arguments):
    query: str = ""
    offset: Offset = 0


class FileArguments(Arguments):
    path: str
    identifiers: str = ""


class HistoryArguments(Arguments):
    limit: Annotated[int, Meta(ge=1, le=1000)] = 20
    offset: Offset = 0


def _get_context(call: Call, arguments: TaskArguments) -> str:
    """Answer with a brief. Each client has its own task, whatever the others here are doing."""
    if arguments.task.strip():
        result = call.run(tasks.TASK, tasks.TaskParams(arguments.task, by_agent=True))
        call.client.task = result["task"]
        return page(result["brief"], rest=_WHOLE_BRIEF)
    saved = call.run(tasks.SAVED_TASK, tasks.SavedTaskParams(call.client.task))
    if not saved["text"] and call.client.task:
        return _get_context(call, TaskArguments(call.client.task))
    warnings = "".join(f"Warning: {shown(each)}\n" for each in saved["warnings"])
    text = saved["text"] or "No task is set. Call get_context with the task."
    return page(warnings + text, rest=_WHOLE_BRIEF)


def _propose_decision(call: Call, arguments: Proposal) -> str:
    decision = arguments.text, arguments.reason, arguments.alternatives, arguments.files
    note = call.run(DECIDE, DecideParams(*decision, by_agent=True))
    if note["status"] != "pending":
        return f"That is already recorded, as {note['status']}: {note['id'] or note['title']}."
    return (
        f"{note['id']} is pending. It is not in force until the user runs "
        f"`agentctx decisions approve {note['id']}`; leave that to them."
    )


def _document(name: str) -> Callable[[Call, Paged], str]:
    def answer(call: Call, arguments: Paged) -> str:
        text = call.run(tasks.DOCUMENT, tasks.DocumentParams(name))["text"]
        return page(text or f"{name} is empty.", arguments.offset)

    return answer


def _get_symbols(call: Call, arguments: SymbolArguments) -> str:
    text = call.run(tasks.SYMBOLS, tasks.SymbolsParams(arguments.query))["text"]
    rest = "Narrow the query, or call again with offset={}"
    return page(text or "No definition matches.", arguments.offset, rest)


def _add_file(call: Call, arguments: FileArguments) -> str:
    symbols, to = re.findall(r"[^\s,]+", arguments.identifiers), call.client.task
    added = call.run(tasks.ADD, tasks.AddParams([arguments.path], symbols, to, by_agent=True))
    return page(added["text"], rest="Get them with read_smart, by their lines")


def _get_health(call: Call, arguments: Arguments) -> str:
    health = call.run(HEALTH, HealthParams())
    warnings = map(Line, health.get("warnings", ()))
    return render([*context_views.health(health, for_agent=True), *warnings])


def _get_task_history(call: Call, arguments: HistoryArguments) -> str:
    history = call.run(tasks.TASK_HISTORY, tasks.HistoryParams(arguments.limit))
    return page(render(task_views.history(history)), arguments.offset)


def _run_benchmark(call: Call, arguments: Arguments) -> str:
    return render(context_views.benchmark(call.run(BENCHMARK, BenchmarkParams())))


# get_context and add_file count as read-only: they write only our own git-ignored notes of the
# task, and a sandboxed Codex refuses every other tool.
TOOLS = {
    "get_context": Tool(
        "Best files, definitions, decisions and gotchas for a task.",
        TaskArguments,
        _get_context,
        "When a task does not say where its code is, call get_context with the task and any error "
        "text before searching.",
        core=True,
    ),
    "propose_decision": Tool(
        "Propose a design decision for the user to approve.",
        Proposal,
        _propose_decision,
        "Call propose_decision for a lasting design choice that the code will not explain.",
        read_only=False,
        core=True,
    ),
    "get_architecture": Tool("The repository's map.", Paged, _document("ARCHITECTURE.md")),
    "get_symbols": Tool(
        "Definitions whose name or path contains the query, with lines.",
        SymbolArguments,
        _get_symbols,
    ),
    "get_decisions": Tool(
        "Recorded decisions. PENDING and REJECTED ones are not in force.",
        Paged,
        _document("DECISIONS.md"),
    ),
    "get_gotchas": Tool("Recorded traps.", Paged, _document("GOTCHAS.md")),
    "add_file": Tool(
        "Add a file, or named definitions in it, to the task's context.", FileArguments, _add_file
    ),
    "get_health": Tool("Staleness and token budgets of the context.", Arguments, _get_health),
    "get_task_history": Tool("Recent tasks, newest first.", HistoryArguments, _get_task_history),
    "run_benchmark": Tool("Estimated cost of delivering context.", Arguments, _run_benchmark),
}
