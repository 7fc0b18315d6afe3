"""The settings that change Gemini CLI's bill. See `tuning.Tuner`."""

import os
from pathlib import Path
from typing import Any

from agentctx.connect.settings_file import Setting
from agentctx.core.agent_traits import UNLIMITED
from agentctx.ingest.sources import layers
from agentctx.ingest.sources import tuning as t
from agentctx.ingest.sources.layers import Layer, Layers, load, load_inside
from agentctx.ingest.sources.tuning import Blocked, Change

_SHARE, _CAP = ("model", "compressionThreshold"), ("tools", "truncateToolOutputThreshold")
_DIGITS = 7  # Enough to give a share of the window to the token.
# Any of these experiments replaces compaction with a scheme that has no threshold.
_EXPERIMENTS = "contextManagement", "generalistProfile", "powerUserProfile", "stressTestProfile"


def in_force(where: t.Where, model: str = "", version: str = "") -> t.InForce:
    config = configuration(where)
    share, cap = config.strongest(float, *_SHARE), config.strongest(int, *_CAP)
    servers = _servers(config)
    return t.InForce(
        threshold=round(share * _window(model)) if share and 0 < share < 1 else None,
        never_compacts=bool(share and share >= 1),
        cap=UNLIMITED if cap is not None and cap <= 0 else cap,
        servers=servers,
        off=t.Off(
            _servers_off(config, servers), frozenset(config.items(str, "skills", "disabled"))
        ),
    )


def change(
    where: t.Where, wish: t.Wish, model: str = "", version: str = ""
) -> Change | Blocked | None:
    """Return the change that grants the wish, or None if there is no such setting.

    An extension's servers and skills are turned off by their own names, like any other.
    """
    config = configuration(where)
    match wish:
        case t.Compact(tokens):
            settings = [Setting([*_SHARE], round(tokens / _window(model), _DIGITS))]
            if blocked := _experiment(config):
                return blocked
        case t.Cap(characters):
            settings = [Setting([*_CAP], characters)]
        case t.ServerOff(name):
            settings = [Setting(["mcp", "excluded"], name, listed=True)]
        case t.SkillsOff(names):
            settings = [Setting(["skills", "disabled"], name, listed=True) for name in names]
        case _:
            return None
    if not where.project:
        return config.change(settings)
    if config.own is config.all[1]:
        return Blocked(
            f"Gemini CLI ignores the settings in {where.project}, as you have not trusted that "
            "folder. Start Gemini CLI there and trust it, or add --all."
        )
    return config.change(settings, note="Sessions that start in a subfolder do not get this.")


def _window(model: str) -> int:
    return 256_000 if model.startswith("gemma-4") else 1_048_576


def _folder(where: t.Where) -> Path:
    return Path(where.caller.place("$GEMINI_CLI_HOME/.gemini"))


def configuration(where: t.Where) -> Layers:
    env, usual = where.caller.env, layers.system_folder("etc/gemini-cli", "GeminiCli")
    system = Path(env.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or usual / "settings.json")
    defaults = env.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.parent / "system-defaults.json"
    user = load(_folder(where) / "settings.json", comments=True)
    config = Layers(where, [_system(defaults), user, _system(system)], user)
    if not where.project or not _is_trusted(config, where.project):
        return config
    own = load_inside(where.project, ".gemini/settings.json", comments=True)
    return Layers(where, [*config.all[:2], own, config.all[2]], own)


def _system(file: str | Path) -> Layer:
    """Gemini CLI skips a system file that a user could have written."""
    layer = load(file, comments=True, managed=True)
    if layer.values and ((found := os.stat(file)).st_uid != 0 or found.st_mode & 0o022):
        return layer._replace(values={})
    return layer


def _is_trusted(config: Layers, project: str) -> bool:
    """Return whether the user trusts the project's folder."""
    env = config.where.caller.env
    forced = env.get("GEMINI_CLI_TRUST_WORKSPACE")
    if forced == "false" or env.get("GEMINI_RESTRICTED_MODE") == "true":
        return False
    if forced == "true" or config.strongest(bool, "security", "folderTrust", "enabled") is False:
        return True
    usual = _folder(config.where) / "trustedFolders.json"
    return bool(layers.trust(env.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or usual, project))


def _experiment(config: Layers) -> Blocked | None:
    for name in _EXPERIMENTS:
        if config.strongest(bool, "experimental", name):
            return config.source("experimental", name).overrides(f"`experimental.{name}`")
    return None


def _servers(config: Layers) -> dict[str, Any]:
    extensions = layers.matching(_folder(config.where), "extensions/*/gemini-extension.json")
    sources = *map(load, extensions), *config.all
    return {name: entry for each in sources for name, entry in each.table("mcpServers").items()}


def _servers_off(config: Layers, servers: dict[str, Any]) -> frozenset[str]:
    off = set(config.items(str, "mcp", "excluded"))
    for layer in config.all:
        if allowed := layer.items(str, "mcp", "allowed"):
            off |= servers.keys() - set(allowed)
    toggled = load(_folder(config.where) / "mcp-server-enablement.json")  # `/mcp disable` saves it.
    return frozenset(off | {n for n in servers if toggled.get(bool, n.lower(), "enabled") is False})
