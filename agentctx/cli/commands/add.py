"""`agentctx add`"""

import re
from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import Result, show
from agentctx.core.text import safe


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
    show(dispatch("add", paths=paths, symbols=names, repo=repo), as_json, _view)


def _view(result: Result) -> None:
    for each in result["excerpts"]:
        print(safe("Added {path}:{start}-{end} {name}".format(**each)).rstrip())
