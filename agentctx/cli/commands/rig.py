"""Referee an optimisation: `agentctx rig CORPUS --arms baseline,readers`."""

import shlex
from typing import Annotated, cast

from agentctx.cli import options, rig_options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import Result, show, warn
from agentctx.core import rig_phrases as wording
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.formats import plural
from agentctx.core.text import safe


def run(
    corpus: Annotated[
        str | None, Argument(metavar="CORPUS", help="A JSON file of tasks, or `benchmark`.")
    ] = None,
    arms: Annotated[
        str,
        Option("--arms", "--providers", metavar="A,B", help="What to compare; the baseline first."),
    ] = "baseline,readers",
    repeats: rig_options.Repeats = 3,
    runner: rig_options.Runner = None,
    command: rig_options.Command = "",
    model: rig_options.Model = "",
    max_usd: rig_options.MaxUsd = None,
    timeout: rig_options.Timeout = 900,
    check_timeout: rig_options.CheckTimeout = 300,
    tier: Annotated[str, Option(metavar="A,B", help="Only tasks of these tiers.")] = "",
    tasks: Annotated[str, Option(metavar="A,B", help="Only these tasks.")] = "",
    arms_file: Annotated[str | None, Option(metavar="FILE", help="More arms, as JSON.")] = None,
    policy: Annotated[
        str | None, Option(metavar="NAME", help="The reading policy of the readers arm.")
    ] = None,
    fresh: Annotated[bool, Option("--fresh", help="Do not resume an unfinished run.")] = False,
    observe: Annotated[
        str | None, Option(metavar="ARM", help="Run nothing: split real sessions by use of this.")
    ] = None,
    days: options.Days = 30,
    everywhere: options.All = False,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Run each task under each arm, and say which is better. The word `run` may be left out.

    See also `rig report`, `rig verify` and `rig mine`.
    """
    if (corpus is None) == (observe is None):
        raise UsageError("Name a corpus, as in `agentctx rig benchmark`, or give --observe ARM.")
    if observe is not None:
        split = dispatch(
            "rig_observe",
            here=True,
            arm=observe,
            days=days,
            everywhere=everywhere,
            arms_file=arms_file,
        )
        return show(split, as_json, _observed)
    given: Result = {
        "arms": arms,
        "repeats": repeats,
        "max_usd": max_usd,
        "tier": tier,
        "tasks": tasks,
    }
    given |= {
        "arms_file": arms_file,
        "policy": policy,
        "fresh": fresh,
        "dry_run": dry_run,
        "consent": rig_options.consent(yes),
    }
    means = rig_options.means(runner, model, command, timeout, check_timeout)
    result = dispatch("rig", here=True, corpus=corpus, means=means, say=warn, **given)
    show(result, as_json, _planned if dry_run else _view)
    return rig_options.conclude(result)


def report(
    name: Annotated[str | None, Argument(metavar="[RUN]", help="By default the latest.")] = None,
    out: Annotated[str | None, Option(metavar="FILE", help="Write it as .md or .html.")] = None,
    held_only: Annotated[bool, Option("--held-only", help="Only the held-out tasks.")] = False,
    as_json: options.Json = False,
) -> None:
    """A run's means, spreads and pairs, as Markdown or HTML."""
    from agentctx.cli import documents

    form = "html" if (out or "").lower().endswith((".html", ".htm")) else "markdown"
    result = dispatch("rig_report", here=True, run=name, held_only=held_only, form=form)
    document = result.pop("document")
    if out:
        documents.save(out, document)
    show(result, as_json, lambda _: print(safe(f"Wrote {out}") if out else document.rstrip()))


def verify(
    corpus: Annotated[
        str, Argument(metavar="[CORPUS]", help="By default the benchmark.")
    ] = "benchmark",
    check_timeout: rig_options.CheckTimeout = 300,
    as_json: options.Json = False,
) -> None:
    """Prove that each bug breaks its tests, and that each answer is in the source."""
    result = dispatch("rig_verify", here=True, corpus=corpus, seconds=check_timeout, say=warn)
    proven = sum(bool(task["proven"]) for task in result["tasks"])
    show(result, as_json, lambda _: print(f"{proven} of {len(result['tasks'])} tasks are proven."))
    if faulty := [task["id"] for task in result["tasks"] if task["proven"] is False]:
        raise AgentctxError(f"Correct these tasks: {', '.join(faulty)}.")


def mine(
    out: Annotated[str, Option(metavar="FOLDER", help="Where to put it.")] = "rig-corpus",
    check: Annotated[
        str, Option(metavar="CMD", help="How to run tests; {tests} stands for their files.")
    ] = "",
    limit: Annotated[int, Option(min=1, metavar="N", help="Stop at this many tasks.")] = 20,
    commits: Annotated[int, Option(min=1, metavar="N", help="How far back to look.")] = 300,
    check_timeout: rig_options.CheckTimeout = 300,
    repo: options.Checkout = None,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Make a corpus of this repository's commits whose tests fail before and pass after."""
    given: Result = {"check": check, "limit": limit, "commits": commits, "seconds": check_timeout}
    show(dispatch("rig_mine", here=True, out=out, repo=repo, say=warn, **given), as_json, _mined)


def _view(result: Result) -> None:
    from agentctx.cli.views.screen import Screen

    screen = Screen()
    screen.heading(wording.title(result))
    screen.table(wording.ARM_COLUMNS, wording.arm_rows(result), align=wording.ARM_ALIGN)
    for line in wording.verdicts(result):
        screen.say()
        screen.say(line)
    screen.say()
    for note in [*wording.caveats(result), "`agentctx rig report` has each task."]:
        screen.note(note)


def _planned(plan: Result) -> None:
    for id, check in plan["checks"].items():
        print(safe(f"{id}: {check['failure'] or 'its check passes, so its answer decides'}"))
        print(safe(f"  Protected: {wording.some(check['protected'], 8) or 'no file'}"))
    print(f"{plural(len(plan['tasks']), 'task')} can be judged. Nothing was run.")
    print(*map(safe, rig_options.outlook(plan)), sep="\n")


def _observed(result: Result) -> None:
    from agentctx.api.compare import Comparison
    from agentctx.cli.output import print_blocks
    from agentctx.views.compare import compare

    print("A signal, not proof: people choose when to use a tool.\n")
    print_blocks(compare(cast(Comparison, result)))


def _mined(result: Result) -> None:
    if result["corpus"]:
        found = plural(len(result["tasks"]), "task")
        print(safe(f"{found}. Next: agentctx rig {shlex.quote(result['corpus'])} --dry-run"))
    else:
        print("No commit has tests that fail before it and pass after. Try --check or --commits.")


VERBS = [run, report, verify, mine]
DEFAULT = "run"
