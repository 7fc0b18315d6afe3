"""What `rig` and `improve` share: the options that say how an agent is run, and asking first."""

import math
from typing import TYPE_CHECKING, Annotated, Literal

from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, confirm, warn
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.formats import money, plural

if TYPE_CHECKING:
    from agentctx.operations.rig.rig import Consent
    from agentctx.rig.runners.runner import Means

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


def means(
    runner: str | None, model: str, command: str, seconds: float, check_seconds: float
) -> "Means":
    from agentctx.rig.runners.runner import Means

    if command and runner not in (None, "command"):
        raise UsageError("--command goes with --runner command. Leave one of them out.")
    if not math.isfinite(seconds + check_seconds):
        raise UsageError("Give each timeout as a number of seconds.")
    return Means(
        runner or ("command" if command else "claude"),
        model,
        command,
        float(seconds),
        float(check_seconds),
    )


def outlook(plan: Result) -> list[str]:
    left = plural(plan["trials_left"], "trial")
    resumed = f" of {plan['trials']:,} are left" if plan["trials_left"] < plan["trials"] else ""
    cost = f"about {money(plan['estimated_usd'])}, by {plan['estimate_basis']}"
    needs = (
        f"{arm} is not scored. It needs {'; '.join(n)}." for arm, n in plan["unavailable"].items()
    )
    cap = "" if plan["max_usd"] is None else f" The run stops at {money(plan['max_usd'])}."
    return [*needs, f"{left}{resumed} with the runner {plan['runner']}: {cost}.{cap}"]


def consent(yes: bool) -> "Consent":
    """A command of the user's own needs no asking about."""

    def ask(plan: Result) -> None:
        if plan["runner"] != "command":
            for line in outlook(plan):
                warn(line)
            if plan["runner"] != "builtin":
                warn("The agent runs commands without asking, in copies of each task's files.")
            confirm("Start?", yes)

    return ask


def conclude(result: Result) -> None:
    if not result.get("complete", True):
        raise AgentctxError(
            f"Stopped at the budget, with {money(result['spent_usd'])} spent. Each finished trial "
            "is saved, and the same command with a higher --max-usd resumes."
        )
