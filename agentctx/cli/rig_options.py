"""What `rig` and `improve` share: the options that say how an agent is run, and asking first."""

import math
from typing import Annotated, Literal

from agentctx.api.rig import Means, Outlook
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import confirm, warn, warn_blocks
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.formats import money
from agentctx.views.rig import outlook

Runner = Annotated[
    Literal["claude", "codex", "command", "builtin"] | None,
    Option(help="Which agent runs the tasks; by default claude, or with --command, that."),
]
Command = Annotated[str, Option(metavar="CMD", help="The agent, for --runner command.")]
Model = Annotated[str, Option(metavar="NAME", help="The agent's model.")]
Repeats = Annotated[int, Option(min=1, metavar="N", help="Runs of each task under each arm.")]
MaxUsd = Annotated[
    float | None,
    Option(min=0, metavar="USD", help="Stop at this cost; by default, twice the estimate."),
]
Timeout = Annotated[float, Option(min=0.01, metavar="SECONDS", help="For each run of the agent.")]
CheckTimeout = Annotated[float, Option(min=0.01, metavar="SECONDS", help="For each check.")]


def means(runner: str | None, model: str, command: str, seconds: float, check: float) -> Means:
    if command and runner not in (None, "command"):
        raise UsageError("--command goes with --runner command. Leave one of them out.")
    if not math.isfinite(seconds + check):
        raise UsageError("Give each timeout as a number of seconds.")
    runner = runner or ("command" if command else "claude")
    return Means(runner, model, command, float(seconds), float(check))


def consent(yes: bool, plan: Outlook) -> None:
    """Show the cost and ask whether to start, unless the agent is the user's own command."""
    if plan["runner"] != "command":
        warn_blocks(outlook(plan))
        if plan["runner"] != "builtin":
            warn("The agent runs commands without asking, in copies of each task's files.")
        confirm("Start?", yes)


def require_complete(complete: bool, spent_usd: float) -> None:
    if not complete:
        raise AgentctxError(
            f"Stopped at the budget, with {money(spent_usd)} spent. Each finished trial "
            "is saved, and the same command with a higher --max-usd resumes."
        )
