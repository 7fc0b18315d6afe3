"""`agentctx add`"""

import re
from typing import Annotated

from agentctx.api.tasks import ADD, AddParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import present
from agentctx.views import tasks as views


def add(
    paths: Annotated[list[str], Argument(metavar="FILE...", help="The files to add.")],
    symbols: Annotated[
        str, Option("--symbols", "--identifiers", metavar="A,B", help="Only these definitions.")
    ] = "",
    repo: options.Checkout = None,
    as_json: options.Json = False,
) -> None:
    """Add files to the current task's brief."""
    names = re.findall(r"[^\s,]+", symbols)
    present(perform(ADD, AddParams(paths, names, repo=repo)), as_json, views.added)
