"""Finds the file in which each agent lists its MCP servers."""

import shutil
from pathlib import Path
from typing import NamedTuple

from agentctx.client import address
from agentctx.core.agent_traits import McpConfig
from agentctx.core.agents import AGENTS
from agentctx.core.caller import Caller


class Config(NamedTuple):
    path: Path
    shape: McpConfig
    folder: Path  # Exists once the agent has been used.


class ClaudeFiles(NamedTuple):
    folder: Path
    account: Path  # Beside the folder by default, but inside one that was moved.

    @property
    def settings(self) -> Path:
        return self.folder / "settings.json"


def claude_files(caller: Caller) -> ClaudeFiles:
    return ClaudeFiles(Path(caller.place(AGENTS["claude"].folder)), configs(caller)["claude"].path)


def records(home: str) -> Path:
    """Return the folder where `connect` keeps what it needs to undo its changes."""
    return Path(address.run_folder(home)).with_name("connections")


def configs(caller: Caller) -> dict[str, Config]:
    return {
        key: Config(
            # Of several files that it reads, we stay with the one that names us, if any does.
            max((Path(caller.place(file)) for file in mcp.files), key=_claim)
            if len(mcp.files) > 1
            else Path(caller.place(mcp.files[0])),
            mcp,
            Path(caller.place(agent.folder)),
        )
        for key, agent in AGENTS.items()
        if (mcp := agent.mcp)
    }


def _claim(path: Path) -> tuple[bool, bool]:
    try:
        return b'"agentctx"' in path.read_bytes(), True
    except OSError:
        return False, False


def is_present(agent: str, config: Config) -> bool:
    return config.path.exists() or config.folder.exists() or shutil.which(agent) is not None


def found(caller: Caller) -> list[str]:
    """Return the agents that are used on this machine, also those that cannot be connected."""
    known = configs(caller)
    return [
        key
        for key, agent in AGENTS.items()
        if (
            is_present(key, known[key])
            if key in known
            else Path(caller.place(agent.folder)).exists()
        )
    ]
