"""The MCP tools. Adding one takes a row in a module's table, and a function that answers in text.

Agents pay for a tool list on every turn, so it is terse and never varies. Guidance belongs in the
instructions, which reach the model even where tool descriptions are deferred.
"""

from agentctx.daemon.mcp.tools import context, handoff, readers, usage
from agentctx.daemon.mcp.tools.tool import Tool

TOOLS = context.TOOLS | readers.TOOLS | usage.TOOLS | handoff.TOOLS
_CORE = {name for name, tool in TOOLS.items() if tool.core}
_PROFILES = {
    "core": _CORE,
    "all": set(TOOLS),
    "lean": {"get_context", "read_smart"},
    "plugin": _CORE | {"get_usage"},
}


def offered(profile: str) -> dict[str, Tool]:
    return {name: tool for name, tool in TOOLS.items() if name in _PROFILES[profile]}


def instructions(profile: str) -> str:
    return " ".join(tool.guidance for tool in offered(profile).values() if tool.guidance)
