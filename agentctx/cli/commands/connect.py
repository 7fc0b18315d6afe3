"""`agentctx connect`, and what `disconnect` shares with it."""

from typing import TYPE_CHECKING, Annotated, Literal

from agentctx.api.connect import Connections
from agentctx.cli import options
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import conclude, confirm, present, print_blocks, warn, warn_blocks
from agentctx.core import caller
from agentctx.core.agents import AGENTS, KeyOrAll
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.views import connect as views
from agentctx.views.blocks import Line

if TYPE_CHECKING:
    from agentctx.connect.plan import Wishes

Which = Annotated[
    KeyOrAll,
    Argument(metavar="AGENT", help=f"{', '.join(AGENTS)}, or all that you use."),
]


def connect(
    agent: Which,
    tools: Annotated[
        Literal["core", "all", "lean"] | None, Option(help="Which tools to offer; at first, core.")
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
    guard: Annotated[
        bool,
        Option("--guard", help="Also say when a fresh start would save, and enforce budgets."),
    ] = False,
    skill: Annotated[
        bool, Option("--skill", help="Also teach the agent to explain and lower your bill.")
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
    if guard and agent != "all" and not AGENTS[agent].guard:
        raise UsageError(f"{views.no_guard(agent)} Leave --guard out to connect {agent}.")
    if skill and agent != "all" and not AGENTS[agent].skills:
        raise UsageError(f"agentctx has no skill for {AGENTS[agent].title}. Leave --skill out.")
    parts += [part for part, asked in (("guard", guard), ("skill", skill)) if asked]
    change(agent, Wishes(tools, tuple(parts), replace), yes, dry_run, as_json)


def change(agent: str, wishes: "Wishes | None", yes: bool, dry_run: bool, as_json: bool) -> None:
    """Show every change, ask once, and make the changes. Without wishes, disconnect."""
    from agentctx.client import daemon_process
    from agentctx.connect import parts, plan
    from agentctx.service.spec import launcher

    asking, say = caller.current(), warn_blocks if as_json else print_blocks
    steps = plan.steps(agent, asking, launcher(asking.home), wishes)
    if wishes and not steps:
        raise AgentctxError("No agent was found here. Name one, as in `agentctx connect claude`.")
    proposals = (
        tuple(views.proposed(step.name, step.entry.label, step.plain(), step.by_plugin))
        for step in steps
        if not step.error
    )
    for proposal in dict.fromkeys(proposals):  # The guard's entries may all say the same.
        say(proposal)
    has_claude = any(step.agent == "claude" for step in steps)
    for part in wishes.parts if wishes and not has_claude else ():
        if part in ("hook", "statusline"):
            say([Line(f"Claude Code was not found, so no {part} is added.")])

    if not dry_run and any(step.is_pending for step in steps):
        confirm("Make this change?", yes)
        if wishes:
            daemon_process.remember(asking, replace=False)
        plan.carry_out(steps)
    result = Connections(agents=plan.by_agent(steps))
    say(views.done(result, adding=wishes is not None))
    if wishes and "guard" in wishes.parts:
        say(views.about_guard(result))
    if not wishes and has_claude and (line := parts.status_line(asking)).is_edited():
        warn(
            f"The status line in {line.path} still calls agentctx. It is not as agentctx would "
            "write it, so it was left alone: change or remove `statusLine` there yourself."
        )
    present(result, as_json, lambda _: ())  # The text has been said, with --json too.
    conclude(errors=list(dict.fromkeys(step.error for step in steps if step.error)))
