"""Referee an optimisation: `agentctx rig CORPUS --arms baseline,readers`."""

from functools import partial
from typing import Annotated

from agentctx.api import rig as api
from agentctx.api.scope import ScopeParams
from agentctx.cli import options, rig_options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import present, warn
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.views import rig as views
from agentctx.views.blocks import Line, Verbatim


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
        split = api.ObserveParams(observe, arms_file, ScopeParams(days, everywhere=everywhere))
        return present(perform(api.RIG_OBSERVE, split), as_json, views.observed)
    means = rig_options.means(runner, model, command, timeout, check_timeout)
    consent = partial(rig_options.consent, yes)
    how = api.RunParams(corpus or "", means, repeats, max_usd, warn, consent)
    asked = api.RigParams(how, arms, tier, tasks, arms_file, policy, fresh)
    if dry_run:
        return present(perform(api.RIG_PLAN, asked), as_json, views.planned)
    present(result := perform(api.RIG, asked), as_json, views.summary)
    return rig_options.require_complete(result["complete"], result["spent_usd"])


def report(
    name: Annotated[str | None, Argument(metavar="[RUN]", help="By default the latest.")] = None,
    out: Annotated[str | None, Option(metavar="FILE", help="Write it as .md or .html.")] = None,
    held_only: Annotated[bool, Option("--held-only", help="Only the held-out tasks.")] = False,
    as_json: options.Json = False,
) -> None:
    """A run's means, spreads and pairs, as Markdown or HTML."""
    from agentctx.cli import documents
    from agentctx.views.render import html, markdown

    result = perform(api.RIG_REPORT, api.ReportParams(name, held_only))
    render = html.render if (out or "").lower().endswith((".html", ".htm")) else markdown.render
    document = render(views.summary(result, each_task=True))
    if out:
        documents.save(out, document)
    present(
        result, as_json, lambda _: [Line(f"Wrote {out}") if out else Verbatim(document.strip())]
    )


def verify(
    corpus: Annotated[
        str, Argument(metavar="[CORPUS]", help="By default the benchmark.")
    ] = "benchmark",
    check_timeout: rig_options.CheckTimeout = 300,
    as_json: options.Json = False,
) -> None:
    """Prove that each bug breaks its tests, and that each answer is in the source."""
    asked = api.RunParams(corpus, api.Means(check_seconds=check_timeout), say=warn)
    present(result := perform(api.RIG_VERIFY, asked), as_json, views.verified)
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
    asked = api.MineParams(out, check, limit, commits, check_timeout, repo, warn)
    present(perform(api.RIG_MINE, asked), as_json, views.mined)


VERBS = [run, report, verify, mine]
DEFAULT = "run"
