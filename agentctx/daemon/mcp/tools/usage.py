"""The tool that says what a session and its project have cost."""

from typing import Annotated

from msgspec import Meta

from agentctx.core import phrases
from agentctx.core.formats import count, percent
from agentctx.core.text import safe
from agentctx.daemon.mcp.tools.tool import Arguments, Call, Tool
from agentctx.operations.base import Result


class UsageArguments(Arguments):
    days: Annotated[int, Meta(ge=0, le=100_000, description="0 is all time")] = 30


def _get_usage(call: Call, arguments: UsageArguments) -> str:
    result = call.perform("spending", days=arguments.days, **call.clues())
    if "still_reading" in result:
        return (
            f"agentctx is still reading the transcripts ({percent(result['still_reading'])} done), "
            "so its totals would be too low. Ask again in a few seconds."
        )
    project, session, notices = result["project"], result["session"], result.get("notices", [])
    if not project["metrics"]["sessions"] and not session:
        nothing = f"No sessions are recorded for {phrases.scope(project['scope'])}."
        return "\n".join(map(safe, [nothing, *notices]))
    lines = _session(session) if session else []
    spent = phrases.headline(project["totals"], project["metrics"]["sessions"])
    lines.append(f"Project {phrases.scope(project['scope'])}: {spent}.")
    lines += ["Top waste in the project:"] * bool(project["findings"])
    for finding in project["findings"][:3]:
        worth = phrases.worth(finding)
        lines.append(f"- {finding['title']} ({worth}). {finding['evidence']} {finding['fix']}")
    return "\n".join(map(safe, lines + phrases.audit_caveats(project) + notices))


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
        UsageArguments,
        _get_usage,
        "Call get_usage when the user asks what this session or project has cost, or where its "
        "tokens went.",
    ),
}
