"""The settings that change Codex's bill. See `tuning.Tuner`."""

import os
import re
from pathlib import Path
from typing import Any

from agentctx.connect.settings_file import Setting
from agentctx.ingest.sources import layers, plugins
from agentctx.ingest.sources import tuning as t
from agentctx.ingest.sources.codex.calls import spelt
from agentctx.ingest.sources.layers import Layer, Layers, load, load_inside
from agentctx.ingest.sources.tuning import Blocked, Change

TITLE = "Codex"
_LIMIT, _WINDOW = "model_auto_compact_token_limit", "model_context_window"
_CAP = "tool_output_token_limit"
_USABLE = 0.9  # Of the window. Codex compacts there at the latest.
# These models call tools directly. The others do so from a script, whose output gets a fifth more.
_DIRECT = re.compile(r"gpt-(4|5(\.[0-5])?(-|$))|o\d")


def in_force(where: t.Where, model: str = "", version: str = "") -> t.InForce:
    config = configuration(where)
    limits = [config.strongest(int, _LIMIT), _ceiling(config)]
    cap = config.strongest(int, _CAP)
    servers = _servers(config)
    return t.InForce(
        threshold=min(filter(None, limits), default=None),
        cap=cap * _tenths_per_token(model) // 10 if cap else None,
        servers={name: entry for name, (_, entry) in servers.items()},
        plugins={name: plugin for name, (plugin, _) in _plugins(config).items()},
        off=t.Off(
            frozenset(
                name for name, (_, entry) in servers.items() if entry.get("enabled") is False
            ),
            _skills_off(_user(where)),
            plugins.names_off(_enabled(config)),
        ),
    )


def change(
    where: t.Where, wish: t.Wish, model: str = "", version: str = ""
) -> Change | Blocked | None:
    if isinstance(wish, t.CacheLifetime | t.ConnectorsOff):
        return None
    if where.project and isinstance(wish, t.SkillsOff):
        return Blocked("Codex turns skills off only for all projects at once. Add --all.")
    if where.project and not _is_trusted(where):
        return Blocked(
            f"Codex ignores the settings in {where.project}, as you have not trusted that folder. "
            "Start Codex there and trust it, or add --all."
        )
    config = configuration(where)
    match wish:
        case t.Compact(tokens):
            return _compact(config, tokens)
        case t.Cap(characters):
            return _set(config, _CAP, max(1, characters * 10 // _tenths_per_token(model)))
        case t.ServerOff(name):
            return _turn_server_off(config, spelt(name))
        case t.PluginOff(name):
            ids = [id for own, id in plugins.named(_enabled(config)) if own == name]
            return config.change([Setting(["plugins", id, "enabled"], False) for id in ids])
        case t.SkillsOff(names):
            return _turn_skills_off(config, names)


def _user(where: t.Where) -> Layer:
    return load(where.caller.place("$CODEX_HOME/config.toml"))


def _is_trusted(where: t.Where) -> bool:
    """Trust in a folder above the repository does not count."""
    user, project = _user(where), where.project or ""
    levels = (
        user.get(str, "projects", p, "trust_level") for p in (os.path.realpath(project), project)
    )
    return next(filter(None, levels), "") == "trusted"


def configuration(where: t.Where) -> Layers:
    system = layers.ROOT / "etc/codex"
    found = [load(system / "config.toml", managed=True), _user(where)]
    if where.project and _is_trusted(where):
        found.append(load_inside(where.project, ".codex/config.toml"))
    return Layers(where, [*found, load(system / "managed_config.toml", managed=True)], found[-1])


def _tenths_per_token(model: str) -> int:
    """Return the characters that each token of the cap lets through, in tenths."""
    return 40 if _DIRECT.match(model) else 48


def _ceiling(config: Layers) -> int | None:
    window = config.strongest(float, _WINDOW)
    return int(window * _USABLE) if window and 0 < window < 2**53 else None


def _compact(config: Layers, tokens: int) -> Change | Blocked:
    obstacle = ""
    if (_ceiling(config) or tokens) < tokens:
        obstacle = _WINDOW
    elif config.strongest(str, f"{_LIMIT}_scope") not in (None, "total"):
        obstacle = f"{_LIMIT}_scope"  # The limit would count only a part of the context.
    if obstacle:
        return config.source(obstacle).overrides(f"`{obstacle}`")
    return _set(config, _LIMIT, tokens)


def _set(config: Layers, key: str, value: int) -> Change | Blocked:
    """Return the change that sets a key, with a note on profiles that have their own.

    A profile is chosen by a flag, so we cannot know whether one is in use.
    """
    files = layers.matching(config.where.caller.location("CODEX_HOME"), "*.config.toml")
    own = [file.name.removesuffix(".config.toml") for file in files if key in load(file).values]
    note = ""
    if own and not config.where.project:
        note = f"Sessions with --profile {' or '.join(own)} keep that profile's own value."
    arm = {"settings": {key: value}, "runners": ["codex"]}
    return config.change([Setting([key], value)], arm, note)


def _enabled(config: Layers) -> dict[str, bool]:
    entries = config.table("plugins").items()
    return {id: each.get("enabled") is not False for id, each in entries if isinstance(each, dict)}


def _plugins(config: Layers) -> dict[str, tuple[t.Plugin, dict[str, Any]]]:
    cache, found = Path(config.where.caller.place("$CODEX_HOME/plugins/cache")), {}
    for name, id in plugins.named(_enabled(config)):
        own, _, market = id.partition("@")
        versions = layers.matching(cache / market / own, "*/")
        unseen, servers = plugins.contents(max(versions, key=os.path.getmtime, default=None), {})
        found[name] = t.Plugin(id, unseen, tuple(map(spelt, servers))), servers
    return found


def _servers(config: Layers) -> dict[str, tuple[list[str], dict[str, Any]]]:
    """Return each server's place in the settings and its entry, by its spelt name."""
    holders = [(["plugins", p.id, "mcp_servers"], own) for p, own in _plugins(config).values()]
    holders.append((["mcp_servers"], config.table("mcp_servers")))
    return {
        spelt(name): ([*place, name], entry | config.table(*place, name))
        for place, entries in holders
        for name, entry in entries.items()
        if isinstance(entry, dict)
    }


def _turn_server_off(config: Layers, name: str) -> Change | Blocked:
    if not (found := _servers(config).get(name)):
        return layers.unknown_server(TITLE, name)
    place, entry = found
    settings = [Setting([*place, "enabled"], False)]
    if place[0] == "plugins":
        return config.change(settings)
    # Without this, Codex would refuse to start once the server's own entry had gone.
    key, value = ("url", layers.NO_URL) if "url" in entry else ("command", layers.NO_COMMAND)
    if not any(key in layer.table(*place) for layer in (config.own, *config.stronger())):
        settings.append(Setting([*place, key], value))
    return config.change(settings, layers.arm_with_server(name, entry))


def _skills_off(user: Layer) -> frozenset[str]:
    """Return the skills that are turned off.

    Only the user's own file counts, and in it a skill's last entry.
    """
    states = {}
    for entry in user.items(dict, "skills", "config"):
        name = entry.get("name") or Path(str(entry.get("path")).removesuffix("SKILL.md")).name
        states[str(name)] = entry.get("enabled")
    return frozenset(name for name, enabled in states.items() if enabled is False)


def _turn_skills_off(config: Layers, names: tuple[str, ...]) -> Change | Blocked:
    off = _skills_off(config.own)
    entries = [{"name": name, "enabled": False} for name in names if name not in off]
    for entry in entries:
        if entry in config.own.items(dict, "skills", "config"):
            return config.own.overrides(f"A later entry for the skill {entry['name']}")
    return config.change([Setting(["skills", "config"], entry, listed=True) for entry in entries])
