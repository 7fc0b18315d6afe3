"""`agentctx decide`"""

from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import show
from agentctx.cli.views import notes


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
    result = dispatch(
        "decide", text=text, reason=reason, alternatives=alternatives, about=about, repo=repo
    )
    show(result, as_json, notes.recorded)
