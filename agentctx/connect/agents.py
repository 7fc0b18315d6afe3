"""Where each agent lists its MCP servers, and in what shape. Adding an agent takes a row."""

import shutil
from pathlib import Path
from typing import Any, NamedTuple

from agentctx.client import address
from agentctx.client.bridge import WORKSPACE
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
    moved = caller.location("CLAUDE_CONFIG_DIR")
    return ClaudeFiles(
        Path(moved or f"{caller.home}/.claude"), Path(moved or caller.home, ".claude.json")
    )


def records(home: str) -> Path:
    """Where `connect` keeps what it needs to undo its changes."""
    return Path(address.run_folder(home)).with_name("connections")


def configs(caller: Caller) -> dict[str, Config]:
    claude = claude_files(caller)
    codex = Path(caller.location("CODEX_HOME"))
    cursor = Path(caller.home, ".cursor")  # None of Cursor's variables moves mcp.json.
    gemini = Path(caller.location("GEMINI_CLI_HOME"), ".gemini")
    opencode = Path(caller.location("XDG_CONFIG_HOME"), "opencode")
    # OpenCode reads both. We stay with the one that names us, if either does.
    name = max("opencode.json", "opencode.jsonc", key=lambda each: _claim(opencode / each))
    return {
        "claude": Config(claude.account, "mcpServers", False, {"type": "stdio"}, claude.folder),
        "codex": Config(codex / "config.toml", "mcp_servers", False, {}, codex),
        "cursor": Config(cursor / "mcp.json", "mcpServers", True, {}, cursor, repo=WORKSPACE),
        "gemini": Config(gemini / "settings.json", "mcpServers", True, {}, gemini),
        "opencode": Config(opencode / name, "mcp", True, {"type": "local"}, opencode, joined=True),
    }


def _claim(path: Path) -> tuple[bool, bool]:
    try:
        return b'"agentctx"' in path.read_bytes(), True
    except OSError:
        return False, False


def is_present(agent: str, config: Config) -> bool:
    return config.path.exists() or config.folder.exists() or shutil.which(agent) is not None
