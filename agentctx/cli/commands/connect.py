"""`agentctx connect`, and what `disconnect` shares with it."""

from typing import TYPE_CHECKING, Annotated, Literal

from agentctx.api.connect import Connections
from agentctx.cli import options
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import conclude, confirm, present, print_blocks, warn, warn_blocks
from agentctx.core import caller
from agentctx.core.agents import AGENTS, KeyOrAll
from agentctx.core.errors import UsageError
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
    guard: Annotated[
        bool,
        Option("--guard", help="Also say when a fresh start would save, and enforce budgets."),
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
    change(agent, Wishes(tools, tuple(parts), replace, guard), yes, dry_run, as_json)


def change(agent: str, wishes: "Wishes | None", yes: bool, dry_run: bool, as_json: bool) -> None:
    """Show every change, ask once, and make the changes. Without wishes, disconnect."""
    from agentctx.client import daemon_process
    from agentctx.connect.plan import Plan
    from agentctx.service.spec import launcher

    asking, say = caller.current(), warn_blocks if as_json else print_blocks
    plan = Plan(agent, asking, launcher(asking.home), wishes)
    proposals = (
        tuple(views.proposed(step.name, step.entry.label, step.plain(), step.is_pending))
        for step in plan.steps
        if not step.error
    )
    for proposal in dict.fromkeys(proposals):  # The guard's entries may all say the same.
        say(proposal)
    for part in wishes.parts if wishes and not plan.has_claude else ():
        say([Line(f"Claude Code was not found, so no {part} is added.")])

    if not dry_run and any(step.is_pending for step in plan.steps):
        confirm("Make this change?", yes)
        if plan.adding:
            daemon_process.remember(asking, replace=False)
        plan.carry_out()
    result = Connections(agents=plan.by_agent())
    say(views.done(result, plan.adding))
    if wishes and wishes.guard:
        say(views.about_guard(result))
    if not plan.adding and plan.has_claude and (line := plan.status_line()).is_edited():
        warn(
            f"The status line in {line.path} still calls agentctx. It is not as agentctx would "
            "write it, so it was left alone: change or remove `statusLine` there yourself."
        )
    present(result, as_json, lambda _: ())  # The text has been said, with --json too.
    conclude(errors=list(dict.fromkeys(step.error for step in plan.steps if step.error)))
