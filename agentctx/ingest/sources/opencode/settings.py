"""The settings that change OpenCode's bill, in versions 1 and 2. See `tuning.Tuner`."""

import re
from fnmatch import fnmatchcase
from typing import Any

from agentctx.connect.settings_file import Setting
from agentctx.ingest.sources import layers
from agentctx.ingest.sources import tuning as t
from agentctx.ingest.sources.layers import Layer
from agentctx.ingest.sources.opencode import compaction
from agentctx.ingest.sources.opencode.configuration import Configuration
from agentctx.ingest.sources.tuning import Blocked, Change

_SINCE = "1.15.0"  # Older releases refuse to start with a key that they do not know.
_CAP = "tool_output", "max_bytes"
Rule = tuple[str, str, Any]  # Patterns for a tool and for what it is used on, and the answer.


def in_force(where: t.Where, model: str = "", version: str = "") -> t.InForce:
    return held(Configuration(where, version), model)


def change(
    where: t.Where, wish: t.Wish, model: str = "", version: str = ""
) -> Change | Blocked | None:
    return granted(Configuration(where, version), wish, model, version)


def held(config: Configuration, model: str) -> t.InForce:
    """Return what is in force under this configuration, which may be that of a fork."""
    servers, rules = _servers(config), _rules(config, config.layers.all)
    denied = (name for _, name, _ in rules if "*" not in name and _is_denied(rules, name))
    return t.InForce(
        threshold=compaction.Limits(config, model).threshold(),
        never_compacts=compaction.switched_off(config) is not None,
        cap=config.layers.strongest(int, *_CAP),
        servers={_spelt(name): entry for name, entry in servers.items()},
        off=t.Off(
            frozenset(_spelt(name) for name, entry in servers.items() if _is_off(entry)),
            frozenset(denied),
        ),
    )


def granted(
    config: Configuration, wish: t.Wish, model: str, version: str
) -> Change | Blocked | None:
    """Return the change that grants the wish, or None if there is no such setting.

    Its plugins are programs that work unseen, and no setting turns one off.
    """
    if isinstance(wish, t.CacheLifetime | t.ConnectorsOff | t.PluginOff):
        return None
    if old := layers.too_old(config.title, version, _SINCE):
        return old
    if config.ignores_project:
        return Layer("your environment", {}).overrides(f"`{config.names.no_project}`")
    match wish:
        case t.Compact(tokens):
            return compaction.Limits(config, model).change(tokens)
        case t.Cap(characters):
            return config.change([Setting([*_CAP], characters)])
        case t.ServerOff(name):
            return _turn_server_off(config, name)
        case t.SkillsOff(names):
            return _deny_skills(config, names)


def _spelt(server: str) -> str:
    return re.sub(r"[^\w-]", "_", server, flags=re.A)


def _entries(layer: Layer) -> dict[str, tuple[list[str], dict[str, Any]]]:
    """Return each server's place and entry in one file, which may be in either version's form."""
    found = {name: ["mcp", name] for name in layer.table("mcp")}
    if not layer.get(str, "mcp", "servers", "type"):
        found.pop("servers", None)
        found |= {name: ["mcp", "servers", name] for name in layer.table("mcp", "servers")}
    entries = {name: (place, layer.table(*place)) for name, place in found.items()}
    return {name: each for name, each in entries.items() if {"type", "enabled"} & each[1].keys()}


def _servers(config: Configuration) -> dict[str, dict[str, Any]]:
    """Version 1 merges a server's entries. Version 2 takes the last one that is whole."""
    servers: dict[str, dict[str, Any]] = {}
    for layer in config.layers.all:
        for name, (_, entry) in _entries(layer).items():
            if not config.second:
                state = {"enabled": not entry["disabled"]} if "disabled" in entry else {}
                servers[name] = servers.get(name, {}) | entry | state
            elif "type" in entry:
                servers[name] = entry
    return servers


def _is_off(entry: dict[str, Any]) -> bool:
    return not entry["enabled"] if "enabled" in entry else entry.get("disabled") is True


def _turn_server_off(config: Configuration, given: str) -> Change | Blocked:
    servers = _servers(config)
    name = next((own for own in servers if given in (own, _spelt(own))), None)
    if name is None:
        return layers.unknown_server(config.title, given)
    if _is_off(servers[name]):
        return config.change([])
    for layer in config.layers.stronger():
        entry = _entries(layer).get(name, ([], {}))[1]
        if entry.keys() & ({"type"} if config.second else {"enabled", "disabled"}):
            return layer.overrides(f"The entry for {name}")
    place, entry = _entries(config.layers.own).get(name, (["mcp", name], {}))
    new_form = "disabled" in entry or (len(place) == 3 and "enabled" not in entry)
    values: dict[str, Any] = {"disabled": True} if new_form else {"enabled": False}
    if config.second and "type" not in entry:
        values = {"type": "local", "command": [layers.NO_COMMAND]} | values
    return config.change([Setting([*place, key], value) for key, value in values.items()])


def _rules(config: Configuration, sources: list[Layer]) -> list[Rule]:
    """Return the permissions in order. Version 1 merges the files, and version 2 chains them."""
    if not config.second:
        return _old_rules(layers.merged(map(_permission, sources)))
    rules = []
    for layer in sources:
        rules += _old_rules(_permission(layer))
        for rule in layer.items(dict, "permissions"):
            rules.append((str(rule.get("action")), str(rule.get("resource")), rule.get("effect")))
    return rules


def _permission(layer: Layer) -> dict[str, Any]:
    everything = layer.get(str, "permission")
    return {"*": everything} if everything else layer.table("permission")


def _old_rules(permission: dict[str, Any]) -> list[Rule]:
    return [
        (tool, name, answer)
        for tool, answers in permission.items()
        for name, answer in (answers if isinstance(answers, dict) else {"*": answers}).items()
    ]


def _is_denied(rules: list[Rule], skill: str) -> bool:
    """Return whether the rules deny the skill.

    The last rule that matches decides. A denied skill is left out of the list.
    """
    matching = [r for r in rules if fnmatchcase("skill", r[0]) and fnmatchcase(skill, r[1])]
    return bool(matching) and matching[-1][2] == "deny"


def _deny_skills(config: Configuration, names: tuple[str, ...]) -> Change | Blocked:
    own, rules = config.layers.own, _rules(config, config.layers.all)
    names = tuple(name for name in names if not _is_denied(rules, name))
    if config.second:
        denials = [{"action": "skill", "resource": name, "effect": "deny"} for name in names]
        settings = [Setting(["permissions"], denial, listed=True) for denial in denials]
        old = own.items(dict, "permissions")
        added: dict[str, Any] = {"permissions": old + [d for d in denials if d not in old]}
    else:
        settings = [Setting(["permission", "skill", name], "deny") for name in names]
        added = {"permission": {"skill": dict.fromkeys(names, "deny")}}
        for place in (["permission"], ["permission", "skill"]):
            if names and (blanket := config.layers.strongest(str, *place)):
                return Blocked(
                    f'This change would replace `"{place[-1]}": "{blanket}"` in your settings for '
                    f'{config.title}. Write that as `"{place[-1]}": {{"*": "{blanket}"}}` first.'
                )
    changed = own._replace(values=layers.merged([own.values, added]))
    after = _rules(config, [changed if each is own else each for each in config.layers.all])
    if not all(_is_denied(after, name) for name in names):
        return Blocked(
            f"A later rule under `permission` in {config.title}'s settings would allow these "
            "skills again. Move that rule above those for skills first."
        )
    return config.change(settings)
