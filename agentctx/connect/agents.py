"""Where each agent lists its MCP servers, and in what shape. Adding an agent takes a row."""

import shutil
from pathlib import Path
from typing import Any, NamedTuple

from agentctx.core.caller import Caller


class Config(NamedTuple):
    path: Path
    section: str
    lenient: bool  # The agent accepts comments in its JSON.
    extra: dict[str, Any]  # Fields of a new entry besides the command.
    folder: Path  # Exists once the agent has been used.
    joined: bool = False  # The command and its arguments are one list.

    def entry(self, argv: list[str]) -> dict[str, Any]:
        return {"command": argv} if self.joined else {"command": argv[0], "args": argv[1:]}


def configs(caller: Caller) -> dict[str, Config]:
    moved = caller.location("CLAUDE_CONFIG_DIR")
    claude = Path(moved or f"{caller.home}/.claude")
    codex, cursor = (Path(caller.location(name)) for name in ("CODEX_HOME", "CURSOR_CONFIG_DIR"))
    gemini = Path(caller.location("GEMINI_CLI_HOME"), ".gemini")
    opencode = Path(caller.location("XDG_CONFIG_HOME"), "opencode")
    # OpenCode reads both. We stay with the one that names us, if either does.
    name = max("opencode.json", "opencode.jsonc", key=lambda each: _claim(opencode / each))
    claudes = Path(moved or caller.home, ".claude.json")
    return {
        "claude": Config(claudes, "mcpServers", False, {"type": "stdio"}, claude),
        "codex": Config(codex / "config.toml", "mcp_servers", False, {}, codex),
        "cursor": Config(cursor / "mcp.json", "mcpServers", True, {}, cursor),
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
