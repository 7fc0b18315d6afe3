"""`agentctx improve`"""

import shlex
from typing import Annotated

from agentctx.cli import options, rig_options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import Result, show, warn
from agentctx.core.errors import UsageError
from agentctx.core.formats import count, percent
from agentctx.core.text import safe

PROXY = (
    "This is a proxy: it shows that the edited lines would have been in view, not that an agent "
    "would have succeeded. `agentctx rig` can show that."
)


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
    given: Result = {"rounds": rounds, "min_gain": min_gain, "policy": policy, "say": warn}
    if replay:
        if any([proposer, runner, command, model, dry_run, max_usd is not None]) or (
            (corpus, repeats, timeout, check_timeout) != ("benchmark", 3, 900, 300)
        ):
            raise UsageError(
                "--replay uses no corpus, agent or model. Leave those and their options out."
            )
        return show(dispatch("improve_by_replay", here=True, days=days, **given), as_json, _view)
    means = rig_options.means(
        runner or (None if command else "builtin"), model, command, timeout, check_timeout
    )
    given |= {"repeats": repeats, "proposer": proposer, "max_usd": max_usd, "dry_run": dry_run}
    result = dispatch(
        "improve", here=True, corpus=corpus, means=means, consent=rig_options.consent(yes), **given
    )
    show(result, as_json, _planned if dry_run else _view)
    return rig_options.conclude(result)


def _planned(plan: Result) -> None:
    print(f"At most {rig_options.outlook(plan)[-1]} Nothing was run.")


def _view(result: Result) -> None:
    from agentctx.cli.views.screen import Screen

    screen, is_proxy = Screen(), result["basis"] == "proxy"
    what = "reads" if is_proxy else "tasks"
    screen.heading(f"{result['training']:,} {what} in training, {result['held_out']:,} held out")
    if is_proxy and not result["enough"]:
        wider = "Try --days 0, or come" if result["days"] else "Come"
        screen.say(
            f"Only {result['edited']} of Claude Code's whole-file reads were followed by an "
            f"edit, which is too few to judge by. {wider} back later."
        )
        return
    for number, each in enumerate(result["rounds"], 1):
        outcome = "accepted" if each["accepted"] else "rejected"
        screen.say(f"{each['change']}: {outcome}, as {each['reason']}.", lead=f"{number}. ")
    screen.say()
    if is_proxy:
        labels = {"whole": "Whole files", "start": "At the start", "best": "At the end"}
        rows = [
            [t, count(result[k]["characters"]), percent(result[k]["covered"])]
            for k, t in labels.items()
        ]
        screen.table(["Policy", "Characters", f"Edits in view, of {result['edited']}"], rows)
        screen.say()
        screen.note(PROXY)
    if result["policy"]:
        print(
            "To use the result:",
            safe(f"  agentctx policy use {shlex.quote(result['policy'])}"),
            sep="\n",
        )
    elif not result["complete"]:
        print("The search is not finished, and has accepted no policy so far.")
    else:
        print("No policy passed the gate, so yours stands.")
