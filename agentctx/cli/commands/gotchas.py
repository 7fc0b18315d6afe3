"""`agentctx gotchas`"""

from typing import Annotated, Literal

from agentctx.api.context import InRepo
from agentctx.api.notes import GOTCHAS, REVIEW_LESSONS, ReviewParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument
from agentctx.cli.output import present
from agentctx.core.errors import UsageError
from agentctx.views import notes as views


def gotchas(
    action: Annotated[Literal["list", "approve", "reject"], Argument(help="What to do.")] = "list",
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", help="As L-1a2b3c.")] = None,
    repo: options.Checkout = None,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """List gotchas, and approve or reject those learned from sessions."""
    if (action == "list") == bool(ids):
        raise UsageError(f"That is not a complete command. {views.HOW_TO_REVIEW.format('gotchas')}")
    if ids:
        result = perform(REVIEW_LESSONS, ReviewParams(ids, action == "approve", repo))
        present(result, as_json, views.reviewed_lessons)
    else:
        present(perform(GOTCHAS, InRepo(repo)), as_json, views.gotchas)
