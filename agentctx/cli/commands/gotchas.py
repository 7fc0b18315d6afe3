"""`agentctx gotchas`"""

from typing import Annotated, Literal

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument
from agentctx.cli.output import show
from agentctx.cli.views import notes
from agentctx.core.errors import UsageError


def gotchas(
    action: Annotated[Literal["list", "approve", "reject"], Argument(help="What to do.")] = "list",
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", help="As L-1a2b3c.")] = None,
    repo: options.Checkout = None,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """List gotchas, and approve or reject those learned from sessions."""
    if (action == "list") == bool(ids):
        raise UsageError(f"That is not a complete command. {notes.REVIEW_LESSONS}")
    if ids:
        result = dispatch("review_lessons", ids=ids, approve=action == "approve", repo=repo)
        show(result, as_json, notes.reviewed_lessons)
    else:
        show(dispatch("gotchas", repo=repo), as_json, notes.gotchas)
