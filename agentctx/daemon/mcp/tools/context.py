"""The context layer's tools."""

import re
from collections.abc import Callable
from typing import Annotated

from msgspec import Meta

from agentctx.core import context_phrases as wording
from agentctx.core.formats import shorten
from agentctx.core.text import shown
from agentctx.daemon.mcp.tools.tool import Arguments, Call, Tool, page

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
    """Each client has its own task, whatever the others in this repository are doing."""
    if arguments.task.strip():
        result = call.perform("task", text=arguments.task, by_agent=True)
        call.client.task = result["task"]
        return page(result["brief"], rest=_WHOLE_BRIEF)
    saved = call.perform("saved_task", text=call.client.task)
    if not saved["text"] and call.client.task:
        return _get_context(call, TaskArguments(call.client.task))
    warnings = "".join(f"Warning: {shown(each)}\n" for each in saved["warnings"])
    text = saved["text"] or "No task is set. Call get_context with the task."
    return page(warnings + text, rest=_WHOLE_BRIEF)


def _propose_decision(call: Call, arguments: Proposal) -> str:
    given = {"reason": arguments.reason, "alternatives": arguments.alternatives}
    note = call.perform(
        "decide", text=arguments.text, about=arguments.files, by_agent=True, **given
    )
    if note["status"] != "pending":
        return f"That is already recorded, as {note['status']}: {note['id'] or note['title']}."
    return (
        f"{note['id']} is pending. It is not in force until the user runs "
        f"`agentctx decisions approve {note['id']}`; leave that to them."
    )


def _document(name: str) -> Callable[[Call, Paged], str]:
    def answer(call: Call, arguments: Paged) -> str:
        text = call.perform("document", name=name)["text"]
        return page(text or f"{name} is empty.", arguments.offset)

    return answer


def _get_symbols(call: Call, arguments: SymbolArguments) -> str:
    text = call.perform("symbols", query=arguments.query)["text"]
    rest = "Narrow the query, or call again with offset={}"
    return page(text or "No definition matches.", arguments.offset, rest)


def _add_file(call: Call, arguments: FileArguments) -> str:
    symbols, to = re.findall(r"[^\s,]+", arguments.identifiers), call.client.task
    added = call.perform("add", paths=[arguments.path], symbols=symbols, to=to, by_agent=True)
    return page(added["text"], rest="Get them with read_smart, by their lines")


def _get_health(call: Call, arguments: Arguments) -> str:
    health, lines = call.perform("health"), []
    if health["initialised"]:
        lines = [wording.staleness(health["staleness"]), wording.knowledge(health)]
        lines += wording.outdated(health)
        for file, used, budget, state in wording.budget_rows(health):
            lines.append(f"{file}: {used} tokens, budget {budget}{f' ({state})' if state else ''}")
        lines += [wording.counting(health), *health["warnings"]]
    return "\n".join(map(shown, lines + health["problems"]))


def _get_task_history(call: Call, arguments: HistoryArguments) -> str:
    found = call.perform("task_history", limit=arguments.limit)["tasks"]
    lines = (shown(f"{each['ts'][:16]} {shorten(each['task'], 200)}") for each in found)
    return page("\n".join(lines) or "No task has been set here.", arguments.offset)


def _run_benchmark(call: Call, arguments: Arguments) -> str:
    result = call.perform("benchmark")
    rows = (
        "{}: {} tokens, {} cached, {} uncached".format(*row)
        for row in wording.delivery_rows(result)
    )
    return "\n".join([f"{wording.delivery_title(result)}:", *rows, wording.DELIVERY_CAVEAT])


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
