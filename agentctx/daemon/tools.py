"""The MCP tools. Adding one takes a row, and a function that answers in text.

Agents pay for a tool list on every turn, so it is terse and never varies. Guidance belongs in the
instructions, which reach the model even where tool descriptions are deferred.
"""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from agentctx.core import phrases
from agentctx.core.formats import count, percent
from agentctx.core.text import safe
from agentctx.operations import table
from agentctx.operations.context import Context, Result


class Tool(NamedTuple):
    description: str
    guidance: str
    arguments: type[Struct]
    answer: Callable[[Context, Any, Mapping[str, Any]], str]  # Also gets the call's `_meta`.
    read_only: bool
    core: bool


class UsageArguments(Struct, forbid_unknown_fields=True):
    days: Annotated[int, Meta(ge=0, le=100_000, description="0 is all time")] = 30


def _get_usage(context: Context, arguments: UsageArguments, meta: Mapping[str, Any]) -> str:
    # Codex names its thread. Claude Code names the call, which its transcript has too.
    clues = {"thread": meta.get("threadId"), "call": meta.get("claudecode/toolUseId")}
    given = {name: clue for name, clue in clues.items() if isinstance(clue, str)}
    result = table.perform(context, "spending", {"days": arguments.days, **given})
    project, session = result["project"], result["session"]
    if not project["metrics"]["sessions"] and not session:
        return f"No sessions are recorded for {safe(phrases.scope(project['scope']))}."
    lines = _session(session) if session else []
    spent = phrases.headline(project["totals"], project["metrics"]["sessions"])
    lines.append(f"Project {phrases.scope(project['scope'])}: {spent}.")
    lines += ["Top waste in the project:"] * bool(project["findings"])
    for finding in project["findings"][:3]:
        worth = phrases.worth(finding)
        lines.append(f"- {finding['title']} ({worth}). {finding['evidence']} {finding['fix']}")
    return "\n".join(map(safe, lines + phrases.audit_caveats(project)))


def _session(session: Result) -> list[str]:
    totals = session["totals"]
    name = "This session" if session["is_callers"] else "Latest session here"
    causes = ", ".join(
        f"{line['label'].lower()} {percent(phrases.share(line, totals))}"
        for line in session["ledger"][:3]
    )
    lines = [f"{name} ({session['id'][:8]}): {phrases.headline(totals)}."]
    if totals["requests"]:
        lines.append(f"Context: {count(session['context'])} tokens. Spent on: {causes}.")
    return lines


TOOLS = {
    "get_usage": Tool(
        "Tokens and cost of this session and project, and the top waste.",
        "Call get_usage when the user asks what this session or project has cost, or where its "
        "tokens went.",
        UsageArguments,
        _get_usage,
        read_only=True,
        core=True,
    ),
}


def offered(profile: str) -> dict[str, Tool]:
    return {name: tool for name, tool in TOOLS.items() if tool.core or profile == "all"}


def instructions(profile: str) -> str:
    return " ".join(tool.guidance for tool in offered(profile).values())
