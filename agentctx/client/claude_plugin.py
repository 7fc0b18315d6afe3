"""Keeps Claude Code's plugin and `connect` from both giving it the same thing.

`connect` adds nothing that an enabled plugin gives, and the plugin stands back for whatever
`connect` had added before. The plugin's server asks at every start, so this imports little.
"""

import json
from contextlib import suppress

from agentctx.core.agents import AGENTS
from agentctx.core.caller import Caller

AGENT = "claude"
NAME = "agentctx"
SERVER = f"plugin_{NAME}_{NAME}"  # As transcripts spell it.


def is_enabled(agent: str, caller: Caller) -> bool:
    """Return whether this agent has the plugin in all projects."""
    if agent != AGENT:
        return False
    plugins = _table(f"{caller.place(AGENTS[AGENT].folder)}/settings.json", "enabledPlugins")
    return any(is_on is True and id.startswith(f"{NAME}@") for id, is_on in plugins.items())


def is_server_registered(caller: Caller) -> bool:
    """Return whether Claude Code starts our server without the plugin."""
    mcp = AGENTS[AGENT].mcp
    return mcp is not None and NAME in _table(caller.place(mcp.files[0]), mcp.section)


def _table(path: str, name: str) -> dict[str, object]:
    with suppress(OSError, ValueError, LookupError, TypeError), open(path, "rb") as file:
        return dict(json.load(file)[name])
    return {}
