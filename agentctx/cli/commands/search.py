"""`agentctx search`"""

import os
from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import show
from agentctx.cli.views import reading


def search(
    pattern: Annotated[
        str, Argument(metavar="PATTERN", help="A regular expression; (?i) ignores case.")
    ],
    root: Annotated[
        str, Argument(metavar="[PATH]", help="A folder or file; by default the repository.")
    ] = "",
    limit: Annotated[int, Option(min=1, metavar="N", help="How many hits to show.")] = 50,
    repo: options.Checkout = None,
    as_json: options.Json = False,
) -> None:
    """Search the repository, definitions first."""
    if root and os.path.isdir(pattern) and not os.path.exists(root):  # In the tool's order.
        pattern, root = root, pattern
    # Here, so that the caller's PATH decides about ripgrep.
    result = dispatch("search", here=True, pattern=pattern, root=root, limit=limit, repo=repo)
    show(result, as_json, reading.verbatim)
