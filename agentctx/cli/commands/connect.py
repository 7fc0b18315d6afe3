"""`agentctx connect`, and what `disconnect` shares with it."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Literal

from agentctx.cli import options
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import confirm, warn
from agentctx.core import caller
from agentctx.core.agents import AGENTS, KeyOrAll
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.text import safe

if TYPE_CHECKING:
    from agentctx.connect.plan import Step, Wishes

Which = Annotated[
    KeyOrAll,
    Argument(metavar="AGENT", help=f"{', '.join(AGENTS)}, or all that you use."),
]


def connect(
    agent: Which,
    tools: Annotated[
        Literal["core", "all"] | None, Option(help="Which tools to offer; at first, core.")
    ] = None,
    hooks: Annotated[
        bool,
        Option("--hooks", help="Claude Code: also restore your instructions after a compaction."),
    ] = False,
    statusline: Annotated[
        bool, Option("--statusline", help="Claude Code: also show costs in its status line.")
    ] = False,
    replace: Annotated[
        bool, Option("--replace", help="With --statusline: replace the one that you have.")
    ] = False,
    yes: options.Yes = False,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Register agentctx's MCP server with an agent."""
    from agentctx.connect.plan import Wishes

    parts = [part for part, asked in (("hook", hooks), ("statusline", statusline)) if asked]
    if parts and agent not in ("claude", "all"):
        flag = "--hooks" if hooks else "--statusline"
        raise UsageError(f"{flag} is only for Claude Code. Leave it out to connect {agent}.")
    if replace and not statusline:
        raise UsageError("--replace is about the status line. Add --statusline, or leave it out.")
    change(agent, Wishes(tools, tuple(parts), replace), yes, dry_run, as_json)


def change(agent: str, wishes: "Wishes | None", yes: bool, dry_run: bool, as_json: bool) -> None:
    """Shows every change, and asks once. Without wishes, it disconnects."""
    from agentctx.client import daemon_process
    from agentctx.connect.plan import Plan
    from agentctx.service.spec import launcher

    asking, out = caller.current(), sys.stderr if as_json else sys.stdout
    plan = Plan(agent, asking, launcher(asking.home), wishes)
    for step in plan.steps:
        if not step.error:
            print(*map(safe, _described(step)), sep="\n", file=out)
    for part in wishes.parts if wishes and not plan.has_claude else ():
        print(f"Claude Code was not found, so no {part} is added.", file=out)

    if not dry_run and any(step.is_pending for step in plan.steps):
        out.flush()
        confirm("Make this change?", yes)
        if plan.adding:
            daemon_process.remember(asking, replace=False)
        plan.carry_out()
    if done := dict.fromkeys(step.agent for step in plan.steps if step.changed):
        verb = "Connected" if plan.adding else "Disconnected"
        print(f"{verb} {', '.join(done)}. It takes effect in the next session.", file=out)
    if not plan.adding and plan.has_claude and (line := plan.status_line()).is_edited():
        warn(
            f"The status line in {line.path} still calls agentctx. It is not as agentctx would "
            "write it, so it was left alone: change or remove `statusLine` there yourself."
        )
    if as_json:
        print(json.dumps({"agents": plan.by_agent()}))
    if errors := [step.error for step in plan.steps if step.error]:
        raise AgentctxError("\n".join(errors))


def _described(step: "Step") -> list[str]:
    name, row = f"{step.agent} {step.part}".strip(), step.plain()
    if not step.is_pending:
        return [f"{name}: {'already' if step.sides['after'] else 'not'} connected."]
    return [
        f"{name}: {step.entry.label} in {row['path']}",
        *(
            f"  {sign} {json.dumps(row[side], ensure_ascii=False)}"
            for sign, side in (("-", "before"), ("+", "after"))
            if row[side] is not None
        ),
    ]
