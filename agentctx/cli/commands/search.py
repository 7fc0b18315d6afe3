"""`agentctx search`"""

import os
from typing import Annotated

from agentctx.api.readers import HITS, SEARCH, SearchParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import present
from agentctx.views import readers as views


def search(
    pattern: Annotated[str, Argument(metavar="PATTERN", help="A regular expression.")],
    root: Annotated[
        str, Argument(metavar="[PATH]", help="A folder or file; by default the repository.")
    ] = "",
    glob: Annotated[
        list[str] | None,
        Option("--glob", "-g", metavar="GLOB", help="Only these files; with ! first, all others."),
    ] = None,
    type: Annotated[
        list[str] | None,
        Option("--type", "-t", metavar="TYPE", help="Only files of a type, such as go or py."),
    ] = None,
    context: Annotated[
        int, Option("--context", "-C", min=0, metavar="N", help="Lines around each hit.")
    ] = 0,
    before: Annotated[
        int, Option("--before", "-B", min=0, metavar="N", help="Lines before each hit.")
    ] = 0,
    after: Annotated[
        int, Option("--after", "-A", min=0, metavar="N", help="Lines after each hit.")
    ] = 0,
    ignore_case: Annotated[bool, Option("--ignore-case", "-i", help="Ignore case.")] = False,
    files: Annotated[bool, Option("--files", "-l", help="List the files with hits.")] = False,
    count: Annotated[bool, Option("--count", "-c", help="Count each file's hits.")] = False,
    limit: Annotated[
        int, Option(min=0, metavar="N", help="How many hits or files to show; 0 is all that fit.")
    ] = HITS,
    repo: options.Checkout = None,
    as_json: options.Json = False,
) -> None:
    """Search the repository, definitions first."""
    if root and os.path.isdir(pattern) and not os.path.exists(root):  # In the tool's order.
        pattern, root = root, pattern
    params = SearchParams(
        f"(?i){pattern}" if ignore_case and pattern else pattern,
        root,
        limit,
        repo,
        glob=",".join(glob or ()),
        type=",".join(type or ()),
        before=before or context,
        after=after or context,
        output="count" if count else "files" if files else "lines",
    )
    present(perform(SEARCH, params), as_json, views.text)
