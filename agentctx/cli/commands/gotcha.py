"""`agentctx gotcha`"""

from typing import Annotated

from agentctx.api.context import InRepo
from agentctx.api.notes import GOTCHA, GOTCHAS, GotchaParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import present
from agentctx.views import notes as views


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
        present(perform(GOTCHAS, InRepo(repo)), as_json, views.gotchas)
    else:
        result = perform(GOTCHA, GotchaParams(text or "", why, instead, about, repo))
        present(result, as_json, views.recorded)
