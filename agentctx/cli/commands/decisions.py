"""`agentctx decisions`"""

from typing import Annotated, Literal

from agentctx.api.context import InRepo
from agentctx.api.notes import DECISIONS, MINE, REVIEW, MineParams, ReviewParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import present
from agentctx.core.errors import UsageError
from agentctx.views import notes as views


def decisions(
    action: Annotated[Literal["list", "approve", "reject"], Argument(help="What to do.")] = "list",
    ids: Annotated[
        list[str] | None, Argument(metavar="[ID]...", help="As 3 or DECISION-003; or the title.")
    ] = None,
    mine: Annotated[
        bool, Option("--mine", help="Propose decisions from the messages of commits.")
    ] = False,
    days: options.Days = 90,
    dry_run: Annotated[bool, Option("--dry-run", help="With --mine: add nothing.")] = False,
    repo: options.Checkout = None,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """List, approve and reject decisions, or find some in git history."""
    if (action == "list") == bool(ids) or (action != "list" and (mine or dry_run)):
        how = views.HOW_TO_REVIEW.format("decisions")
        raise UsageError(f"That is not a complete command. {how}")
    if mine:
        present(perform(MINE, MineParams(days, dry_run, repo)), as_json, views.mined)
    elif ids:
        result = perform(REVIEW, ReviewParams(ids, action == "approve", repo))
        present(result, as_json, views.decisions)
    else:
        present(perform(DECISIONS, InRepo(repo)), as_json, views.decisions)
