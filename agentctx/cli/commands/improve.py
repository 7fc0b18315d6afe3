"""`agentctx improve`"""

from functools import partial
from typing import Annotated

from agentctx.api.improve import IMPROVE, IMPROVE_BY_REPLAY, IMPROVE_PLAN, ImproveParams
from agentctx.api.rig import RunParams
from agentctx.cli import options, rig_options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import present, warn
from agentctx.core.errors import UsageError
from agentctx.views import improve as views


def improve(
    corpus: Annotated[
        str, Argument(metavar="[CORPUS]", help="By default the benchmark.")
    ] = "benchmark",
    replay: Annotated[
        bool, Option("--replay", help="Run no agent: replay your own past reads. It is free.")
    ] = False,
    rounds: Annotated[int, Option(min=1, metavar="N", help="How many policies to try.")] = 6,
    min_gain: Annotated[
        float, Option(min=0, max=1, metavar="SHARE", help="The saving that a policy must show.")
    ] = 0.05,
    policy: Annotated[
        str | None, Option(metavar="NAME", help="Where to start; by default the one in use.")
    ] = None,
    proposer: Annotated[
        str | None, Option(metavar="MODEL", help="A model to propose policies, before the search.")
    ] = None,
    repeats: rig_options.Repeats = 3,
    runner: rig_options.Runner = None,
    command: rig_options.Command = "",
    model: rig_options.Model = "",
    max_usd: rig_options.MaxUsd = None,
    timeout: rig_options.Timeout = 900,
    check_timeout: rig_options.CheckTimeout = 300,
    days: options.Days = 30,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Look for a reading policy that is cheaper and loses no task."""
    asked = ImproveParams(RunParams(say=warn), rounds, min_gain, policy, proposer, days)
    if replay:
        if any([proposer, runner, command, model, dry_run, max_usd is not None]) or (
            (corpus, repeats, timeout, check_timeout) != ("benchmark", 3, 900, 300)
        ):
            raise UsageError(
                "--replay uses no corpus, agent or model. Leave those and their options out."
            )
        return present(perform(IMPROVE_BY_REPLAY, asked), as_json, views.replayed)
    runner = runner or (None if command else "builtin")
    means = rig_options.means(runner, model, command, timeout, check_timeout)
    consent = partial(rig_options.consent, yes)
    asked = asked._replace(run=RunParams(corpus, means, repeats, max_usd, warn, consent))
    if dry_run:
        return present(perform(IMPROVE_PLAN, asked), as_json, views.planned)
    present(result := perform(IMPROVE, asked), as_json, views.improved)
    return rig_options.require_complete(result["complete"], result["spent_usd"])
