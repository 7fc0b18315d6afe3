"""Finds the file in which each agent lists its MCP servers."""

import shutil
from pathlib import Path
from typing import Any, NamedTuple

from agentctx.client import address
from agentctx.client.bridge import WORKSPACE
from agentctx.core.agents import AGENTS
from agentctx.core.caller import Caller


class Config(NamedTuple):
    path: Path
    section: str
    lenient: bool  # The agent accepts comments in its JSON.
    extra: dict[str, Any]  # Fields of a new entry besides the command.
    folder: Path  # Exists once the agent has been used.
    joined: bool = False  # The command and its arguments are one list.
    repo: str = ""  # Stands for the open folder, if the agent starts its servers elsewhere.

    def entry(self, argv: list[str]) -> dict[str, Any]:
        return {"command": argv} if self.joined else {"command": argv[0], "args": argv[1:]}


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
            mcp.section,
            mcp.has_comments,
            {"type": mcp.type} if mcp.type else {},
            Path(caller.place(agent.folder)),
            mcp.joined,
            WORKSPACE if mcp.starts_elsewhere else "",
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
