"""`agentctx benchmark`"""

from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, show
from agentctx.core import context_phrases as wording


def benchmark(
    requests: Annotated[int, Option(min=1, metavar="N", help="Requests in a session.")] = 30,
    model: Annotated[str | None, Option(metavar="NAME", help="Use this model's prices.")] = None,
    repo: options.Checkout = None,
    as_json: options.Json = False,
) -> None:
    """Estimate what it costs to carry this repository's context through a session."""
    show(dispatch("benchmark", requests=requests, model=model, repo=repo), as_json, _view)


def _view(result: Result) -> None:
    from agentctx.cli.views.screen import Screen

    screen = Screen()
    screen.say(wording.delivery_title(result), "bold")
    screen.say()
    screen.table(wording.DELIVERY_COLUMNS, wording.delivery_rows(result))
    screen.say()
    screen.note(wording.DELIVERY_CAVEAT)
