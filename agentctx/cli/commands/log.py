"""`agentctx log`"""

from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import show
from agentctx.cli.views import reading


def log(
    path: Annotated[str, Argument(metavar="PATH", help="The log, which may be gzipped.")],
    lines: Annotated[
        int, Option("--lines", "-n", min=0, metavar="N", help="Lines of its end.")
    ] = 30,
    repo: options.Checkout = None,
    as_json: options.Json = False,
) -> None:
    """Show a log's errors with their tracebacks, its warnings and its end."""
    # A large log keeps a core busy, which in the daemon would slow every agent's calls.
    show(dispatch("log", here=True, path=path, lines=lines, repo=repo), as_json, reading.verbatim)
