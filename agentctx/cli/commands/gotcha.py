"""`agentctx gotcha`"""

from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import show
from agentctx.cli.views import notes


def gotcha(
    text: Annotated[
        str | None, Argument(metavar="[TEXT]", help="The trap. None lists them.")
    ] = None,
    why: Annotated[str, Option(metavar="TEXT", help="Why it exists.")] = "",
    instead: Annotated[str, Option(metavar="TEXT", help="What to do instead.")] = "",
    about: options.About = "",
    repo: options.Checkout = None,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Record a trap that the code does not show. Briefs carry it whenever it applies."""
    if text is None and not (why or instead or about):
        show(dispatch("gotchas", repo=repo), as_json, notes.gotchas)
    else:
        result = dispatch(
            "gotcha", text=text or "", why=why, instead=instead, about=about, repo=repo
        )
        show(result, as_json, notes.recorded)
