"""The settings that change Claude Code's bill. See `tuning.Tuner`."""

import re
from typing import Any

from agentctx.connect.settings_file import Setting
from agentctx.ingest.sources import layers, plugins
from agentctx.ingest.sources import tuning as t
from agentctx.ingest.sources.claude import compaction
from agentctx.ingest.sources.claude.configuration import Configuration, spelt
from agentctx.ingest.sources.layers import is_on
from agentctx.ingest.sources.tuning import Blocked, Change

TITLE = "Claude Code"
_CAP, _CAP_VARIABLE, _CAP_SINCE = "bashOutputMaxChars", "BASH_MAX_OUTPUT_LENGTH", "2.1.261"
_LEAST_CAP, _GREATEST_CAP = 4000, 128_000
_LIFETIMES: dict[Any, t.Lifetime] = {"5m": "5m", "1h": "1h"}
# The key and the variable for the main thread, and for subagents.
_TTL = {
    False: ("promptCacheTtl", "CLAUDE_CODE_PROMPT_CACHE_TTL"),
    True: ("subagentPromptCacheTtl", "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL"),
}
_UNLISTED = "user-invocable-only"  # The model is not told of the skill, and /NAME still works.
# The release that brought each setting, or else the oldest in which it was seen to work.
_SINCE = {
    t.Compact: "2.1.91",
    t.Cap: "2.1.199",
    t.CacheLifetime: "2.1.243",
    t.ServerOff: "2.1.91",
    t.ConnectorsOff: "2.1.182",
    t.PluginOff: "2.1.91",
    t.SkillsOff: "2.1.199",
}


def in_force(where: t.Where, model: str = "", version: str = "") -> t.InForce:
    config = Configuration(where)
    return t.InForce(
        compaction.threshold(config, model),
        compaction.switched_off(config) is not None,
        _cap(config, version),
        _lifetime(config, subagents=False),
        _lifetime(config, subagents=True),
        {spelt(name): entry for name, entry in config.servers.items()},
        config.plugins,
        t.Off(
            _servers_off(config),
            _skills_off(config),
            plugins.names_off(config.layers.table("enabledPlugins")),
            any(layer.get(bool, "disableClaudeAiConnectors") for layer in config.layers.all)
            or config.variable("ENABLE_CLAUDEAI_MCP_SERVERS")[0].lower() in ("false", "0"),
        ),
    )


def change(where: t.Where, wish: t.Wish, model: str = "", version: str = "") -> Change | Blocked:
    if old := layers.too_old(TITLE, version, _SINCE[type(wish)]):
        return old
    config = Configuration(where)
    match wish:
        case t.Compact(tokens):
            return compaction.change(config, tokens, model)
        case t.Cap(characters):
            return _change_cap(config, characters, version)
        case t.CacheLifetime():
            return _change_lifetime(config, wish)
        case t.ServerOff(name):
            return _turn_server_off(config, name, version)
        case t.ConnectorsOff():
            return config.layers.change([Setting(["disableClaudeAiConnectors"], True)])
        case t.PluginOff(name):
            found = [config.plugins[name]] if name in config.plugins else []
            return config.layers.change([Setting(["enabledPlugins", p.id], False) for p in found])
        case t.SkillsOff(names):
            return _unlist_skills(config, names)


def _cap(config: Configuration, version: str) -> int | None:
    size = config.layers.strongest(int, _CAP)
    if size and size > 0 and not layers.too_old(TITLE, version, _CAP_SINCE):
        return min(max(size, _LEAST_CAP), _GREATEST_CAP)
    found = re.fullmatch(r"[1-9]\d{0,8}", config.variable(_CAP_VARIABLE)[0])
    return int(found[0]) if found else None


def _change_cap(config: Configuration, size: int, version: str) -> Change | Blocked:
    if not _LEAST_CAP <= size <= _GREATEST_CAP:
        bounds = f"{_LEAST_CAP:,} to {_GREATEST_CAP:,}"
        return Blocked(f"{TITLE} caps output at {bounds} characters. Choose within that.")
    setting = Setting([_CAP], size)
    if layers.too_old(TITLE, version, _CAP_SINCE):  # Newer releases read the variable too.
        setting = Setting(["env", _CAP_VARIABLE], str(size))
    return config.layers.change([setting], _arm(_CAP_VARIABLE, str(size)))


def _imposed_lifetime(config: Configuration, subagents: bool) -> tuple[t.Lifetime, str] | None:
    """Return the lifetime that a variable sets over any key, and that variable's name."""
    if is_on(config.variable(name := "FORCE_PROMPT_CACHING_5M")[0]):
        return "5m", name
    ttl = _LIFETIMES.get(config.variable(name := _TTL[subagents][1])[0])
    return (ttl, name) if ttl else None


def _lifetime(config: Configuration, subagents: bool) -> t.Lifetime | None:
    if imposed := _imposed_lifetime(config, subagents):
        return imposed[0]
    if ttl := _LIFETIMES.get(config.layers.strongest(str, _TTL[subagents][0])):
        return ttl
    return "1h" if is_on(config.variable("ENABLE_PROMPT_CACHING_1H")[0]) else None


def _change_lifetime(config: Configuration, wish: t.CacheLifetime) -> Change | Blocked:
    uncached, source = config.variable("DISABLE_PROMPT_CACHING")
    if is_on(uncached):
        return source.overrides("`DISABLE_PROMPT_CACHING`")
    if (imposed := _imposed_lifetime(config, wish.subagents)) and imposed[0] != wish.ttl:
        return config.variable(imposed[1])[1].overrides(f"`{imposed[1]}`")
    key, variable = _TTL[wish.subagents]
    return config.layers.change([Setting([key], wish.ttl)], _arm(variable, wish.ttl))


def _servers_off(config: Configuration) -> frozenset[str]:
    names = [each.get("serverName") for each in config.layers.items(dict, "deniedMcpServers")]
    names += config.layers.items(str, "disabledMcpjsonServers")
    for key in ("disabledMcpServers", "disabledMcpjsonServers"):  # `/mcp` saves these.
        names += listed if isinstance(listed := config.remembered(key), list) else []
    # Settings must have the name itself: its spelling in a transcript turns nothing off.
    misspelt = set(map(spelt, config.servers)) - config.servers.keys()
    return frozenset(spelt(n) for n in names if isinstance(n, str) and n not in misspelt)


def _turn_server_off(config: Configuration, name: str, version: str) -> Change | Blocked:
    """Return the change that denies the server by name.

    `permissions.deny` would not do: the server would start, and its instructions be sent.
    """
    names = [own for own in config.servers if name in (own, spelt(own))]
    # One that is in no file comes from a flag, an editor or the account, and is denied by name too.
    names = names or [_unspelt(name)]
    # Older releases ignore the whole file if a name in this list has punctuation.
    if names != [spelt(name)] and (old := layers.too_old(TITLE, version, "2.1.199")):
        return old
    entry = config.servers.get(names[0])
    arm = None
    if isinstance(entry, dict) and not names[0].startswith("plugin:"):
        arm = layers.arm_with_server(spelt(name), entry)
    denied = [Setting(["deniedMcpServers"], {"serverName": own}, listed=True) for own in names]
    return config.layers.change(denied, arm)


def _unspelt(name: str) -> str:
    """Return the likeliest name of a server that only its tools' names show."""
    if name.startswith("claude_ai_"):
        return f"claude.ai {name.removeprefix('claude_ai_').replace('_', ' ')}"
    return name.replace("_", ":", 2) if name.startswith("plugin_") else name


def _skills_off(config: Configuration) -> frozenset[str]:
    states = config.layers.table("skillOverrides").items()
    return frozenset(
        name for name, state in states if state in ("off", _UNLISTED) and not _owner(config, name)
    )


def _owner(config: Configuration, skill: str) -> str:
    """Return the plugin that a skill belongs to, if any. Overrides do not reach its skills."""
    prefix, colon, _ = skill.partition(":")
    return prefix if colon and prefix in config.plugins else ""


def _unlist_skills(config: Configuration, names: tuple[str, ...]) -> Change | Blocked:
    if owned := next((name for name in names if _owner(config, name)), None):
        return Blocked(
            f"{owned} belongs to a plugin, whose skills {TITLE} cannot turn off one by one. "
            f"Turn off the plugin {_owner(config, owned)}."
        )
    off = _skills_off(config)
    settings = [Setting(["skillOverrides", name], _UNLISTED) for name in names if name not in off]
    return config.layers.change(settings, note="You can still run each by typing / and its name.")


def _arm(variable: str, value: str) -> dict[str, Any]:
    return {"env": {variable: value}, "runners": ["claude"]}
