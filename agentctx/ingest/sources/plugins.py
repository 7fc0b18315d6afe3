"""Looks into an installed plugin. Claude Code and Codex lay theirs out alike."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from agentctx.ingest.sources.layers import load, load_inside

# Parts that work without a call in the transcript, as files and as keys of the manifest.
_UNSEEN_FILES = "hooks hooks.json .lsp.json .app.json bin monitors output-styles settings.json"
_UNSEEN_KEYS = {"hooks", "lspServers", "apps", "monitors", "outputStyles", "settings", "channels"}


def named(enabled: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the name and id of each enabled plugin. The second of one name goes by its id."""
    taken = set()
    for id, on in enabled.items():
        if on:
            name = id.partition("@")[0]
            yield id if name in taken else name, id
            taken.add(name)


def names_off(enabled: Mapping[str, Any]) -> frozenset[str]:
    return frozenset({id.partition("@")[0] for id in enabled} - dict(named(enabled)).keys())


def contents(folder: Path | None, listing: Mapping[str, Any]) -> tuple[bool, dict[str, Any]]:
    """Return whether a plugin may work unseen, and its MCP servers.

    `listing` is its entry in its marketplace, which can declare parts too.
    """
    if folder is None or not os.path.isdir(folder):
        return True, {}
    manifest = dict(listing)
    for kind in (".claude-plugin", ".codex-plugin"):
        manifest |= load(folder / kind / "plugin.json").values
    unseen = any(os.path.lexists(folder / name) for name in _UNSEEN_FILES.split())
    declared = manifest.get("mcpServers")
    servers: dict[str, Any] = {}
    for each in (".mcp.json", *(declared if isinstance(declared, list) else [declared])):
        found = load_inside(str(folder), each).values if isinstance(each, str) else each
        found = found.get("mcpServers", found) if isinstance(found, dict) else None
        servers |= found if isinstance(found, dict) else {}
    return unseen or not _UNSEEN_KEYS.isdisjoint(manifest), servers
