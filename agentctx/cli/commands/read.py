"""`agentctx read`"""

from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import show
from agentctx.cli.views import reading


def read(
    path: Annotated[str, Argument(metavar="PATH", help="The file.")],
    query: Annotated[
        str, Option("--query", "-q", metavar="TEXT", help="What you need from it.")
    ] = "",
    lines: Annotated[str, Option(metavar="A-B", help="Only these lines.")] = "",
    full: Annotated[bool, Option("--full", help="All of it, as far as one reply goes.")] = False,
    policy: Annotated[
        str | None, Option(metavar="NAME", help="A policy file, or default or full.")
    ] = None,
    repo: options.Checkout = None,
    as_json: options.Json = False,
) -> None:
    """Show the parts of a file that matter, as read_smart does for an agent."""
    result = dispatch(
        "read", path=path, query=query, lines=lines, full=full, policy=policy, repo=repo
    )
    show(result, as_json, reading.verbatim)
