"""`agentctx mcp`. `main.py` runs the usual forms of it without loading the argument parser."""

from typing import Annotated, Literal

from typer import Option

from agentctx.client import bridge
from agentctx.core.errors import UsageError


def mcp(
    repo: Annotated[
        str | None, Option(metavar="PATH", help="The repository; by default the current one.")
    ] = None,
    tools: Annotated[Literal["core", "all"], Option(help="Which tools to offer.")] = "core",
) -> None:
    """Serve MCP on standard input and output. `agentctx connect` registers this with agents."""
    if not bridge.can_serve(repo, tools):
        raise UsageError(f"{repo} is not a folder. Give --repo the path of a repository.")
    bridge.run(repo, tools)
