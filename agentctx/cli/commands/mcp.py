"""`agentctx mcp`. Every agent session keeps one running, so it imports as little as it can."""

import os
from typing import Annotated, Literal

from agentctx.cli import options
from agentctx.cli.fast_parser import Option
from agentctx.client import bridge, claude_plugin
from agentctx.core import caller
from agentctx.core.errors import UsageError


def mcp(
    repo: options.Checkout = None,
    tools: Annotated[Literal["core", "all", "lean"], Option(help="Which tools to offer.")] = "core",
    plugin: Annotated[bool, Option("--plugin", hidden=True)] = False,
) -> None:
    """Serve MCP on standard input and output. `agentctx connect` registers this with agents."""
    if repo in ("", bridge.WORKSPACE):
        repo = None
    if repo is not None and not os.path.isdir(os.path.expanduser(repo)):
        raise UsageError(f"{repo} is not a folder. Give --repo the path of a repository.")
    if not plugin:
        bridge.run(repo, tools)
    elif not claude_plugin.is_server_registered(caller.current()):
        bridge.run(repo, "plugin")
