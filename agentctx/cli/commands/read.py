"""`agentctx read`"""

import sys
from typing import Annotated

from agentctx.api.readers import READ, ReadParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import conclude, present
from agentctx.core.text import safe_lines
from agentctx.views import readers as views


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
    result = perform(READ, ReadParams(path, query, full, lines, policy, repo))
    if result["strategy"] == "full" and not (as_json or sys.stdout.isatty()):
        print(safe_lines(result["text"]), end="")  # A pipe gets no newline that the file lacks.
        conclude(result.get("notices", ()))
    else:
        present(result, as_json, views.text)
