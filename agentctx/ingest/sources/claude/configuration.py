"""Claude Code's settings, variables, servers and plugins, in its own order of precedence."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from agentctx.connect.agents import claude_files
from agentctx.ingest.sources import layers, plugins
from agentctx.ingest.sources.layers import Layer, Layers, load, load_inside
from agentctx.ingest.sources.tuning import Plugin, Where

LOCAL = ".claude/settings.local.json"  # It applies in the repository's subfolders and worktrees.


def spelt(server: str) -> str:
    """Return a server's name as it stands in the names of its tools."""
    return re.sub(r"[^\w-]", "_", server, flags=re.A)


class Configuration:
    def __init__(self, where: Where) -> None:
        files, self._project = claude_files(where.caller), where.project
        self._folder, self.account = files.folder, load(files.account)
        self._system = layers.system_folder("etc/claude-code", "ClaudeCode")
        found = [load(files.settings)]
        if self._project:
            found += [load_inside(self._project, n) for n in (".claude/settings.json", LOCAL)]
        managed = [
            self._system / "managed-settings.json",
            *layers.matching(self._system, "managed-settings.d/*.json"),
            files.folder / "remote-settings.json",  # Its copy of what an organisation has set.
        ]
        imposed = [load(file, managed=True) for file in managed]
        self.layers = Layers(where, found + imposed, found[-1], reach="")
        self._environment = Layer("your environment", {"env": where.caller.env})

    def variable(self, name: str) -> tuple[str, Layer]:
        """Return a variable's value, which may be empty, and its source. Files beat the shell."""
        for layer in (*reversed(self.layers.all), self.account, self._environment):
            if (value := layer.table("env").get(name)) is not None:
                return str(value).strip(), layer
        return "", self._environment

    def remembered(self, name: str) -> Any:
        """Return what Claude Code keeps under that name for the project, beside the account."""
        return self.account.table("projects", self._project or "").get(name)

    @cached_property
    def servers(self) -> dict[str, Any]:
        """The entries of the MCP servers, by the names that settings use."""
        found = dict(self.account.table("mcpServers"))
        if self._project:
            found |= load_inside(self._project, ".mcp.json").table("mcpServers")
            found |= self.account.table("projects", self._project, "mcpServers")
        found |= load(self._system / "managed-mcp.json").table("mcpServers")
        for _, servers in self._plugins.values():
            found |= servers
        return found

    @property
    def plugins(self) -> dict[str, Plugin]:
        return {name: plugin for name, (plugin, _) in self._plugins.items()}

    @cached_property
    def _plugins(self) -> dict[str, tuple[Plugin, dict[str, Any]]]:
        installed, found = load(self._folder / "plugins/installed_plugins.json"), {}
        for name, id in plugins.named(self.layers.table("enabledPlugins")):
            places = (each.get("installPath") for each in installed.items(dict, "plugins", id))
            folder = next(
                (Path(p) for p in places if isinstance(p, str) and os.path.isdir(p)), None
            )
            unseen, entries = plugins.contents(folder, self._listing(id))
            servers = {f"plugin:{id.partition('@')[0]}:{n}": each for n, each in entries.items()}
            found[name] = Plugin(id, unseen, tuple(map(spelt, servers))), servers
        return found

    def _listing(self, id: str) -> dict[str, Any]:
        """Return a plugin's entry in its marketplace, where language servers are declared."""
        name, _, market = id.partition("@")
        known = load(self._folder / "plugins/known_marketplaces.json")
        if not (folder := known.get(str, market, "installLocation")):
            return {}
        listed = load(f"{folder}/.claude-plugin/marketplace.json").items(dict, "plugins")
        return next((entry for entry in listed if entry.get("name") == name), {})
