"""`agentctx search`"""

import os
from typing import Annotated

from agentctx.api.readers import SEARCH, SearchParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import present
from agentctx.views import readers as views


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
    present(perform(SEARCH, SearchParams(pattern, root, limit, repo)), as_json, views.text)
