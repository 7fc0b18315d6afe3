"""`agentctx log`"""

from typing import Annotated

from agentctx.api.readers import LOG, LogParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import present
from agentctx.views import readers as views


def log(
    path: Annotated[str, Argument(metavar="PATH", help="The log, which may be gzipped.")],
    lines: Annotated[
        int, Option("--lines", "-n", min=0, metavar="N", help="Lines of its end.")
    ] = 30,
    repo: options.Checkout = None,
    as_json: options.Json = False,
) -> None:
    """Show a log's errors with their tracebacks, its warnings and its end."""
    present(perform(LOG, LogParams(path, lines, repo)), as_json, views.text)
