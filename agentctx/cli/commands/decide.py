"""`agentctx decide`"""

from typing import Annotated

from agentctx.api.notes import DECIDE, DecideParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import present
from agentctx.views import notes as views


def decide(
    text: Annotated[str, Argument(metavar="TEXT", help="What was decided.")],
    reason: Annotated[str, Option(metavar="TEXT", help="Why.")] = "",
    alternatives: Annotated[str, Option(metavar="TEXT", help="What else was weighed.")] = "",
    about: options.About = "",
    repo: options.Checkout = None,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Record a decision. Briefs carry it whenever it applies."""
    result = perform(DECIDE, DecideParams(text, reason, alternatives, about, repo))
    present(result, as_json, views.recorded)
