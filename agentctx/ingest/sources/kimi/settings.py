"""The settings that change Kimi Code's bill. See `tuning.Tuner`.

It compacts near the end of a model's input size, which one model's `overrides` can lower. Its cap
on output is fixed, and a project has no such settings of its own.
"""

import math

from agentctx.connect.settings_file import Setting
from agentctx.ingest.sources import tuning as t
from agentctx.ingest.sources.layers import Layer, for_all_projects, load
from agentctx.ingest.sources.tuning import Blocked, Change

_SIZE, _LOOP = "max_input_size", "loop_control"
_SHARE, _RESERVED = 0.85, 50_000  # It compacts at this share of the size, or with so much left.


def in_force(where: t.Where, model: str = "", version: str = "") -> t.InForce:
    config, servers = _config(where), _servers(where)
    off = frozenset(name for name in servers.table("mcpServers") if _is_off(servers, name))
    return t.InForce(_threshold(config, model), servers=servers.table("mcpServers"), off=t.Off(off))


def change(
    where: t.Where, wish: t.Wish, model: str = "", version: str = ""
) -> Change | Blocked | None:
    match wish:
        case t.Compact(tokens):
            own, note = _config(where), "Kimi Code then shows a smaller context for that model."
            share, reserved = _margins(own)
            size = max(math.ceil(tokens / share), tokens + reserved)
            paths = [["models", alias, "overrides", _SIZE] for alias in _aliases(own, model)]
            settings = [Setting(path, size) for path in paths]
            missing = f"no entry for the model {model}. Add the model there, not by variables"
        case t.ServerOff(name):
            own, note = _servers(where), ""
            known = name in own.table("mcpServers")
            settings = [Setting(["mcpServers", name, "enabled"], False)] if known else []
            missing = f"no server called {name}. Remove it from the project or plugin that adds it"
        case _:
            return None
    return for_all_projects("Kimi Code", where, own, settings, missing, note)


def _config(where: t.Where) -> Layer:
    return load(where.caller.place("$KIMI_CODE_HOME/config.toml"))


def _servers(where: t.Where) -> Layer:
    return load(where.caller.place("$KIMI_CODE_HOME/mcp.json"))


def _is_off(servers: Layer, name: str) -> bool:
    return servers.get(bool, "mcpServers", name, "enabled") is False


def _aliases(config: Layer, model: str) -> list[str]:
    """Return the user's names for a model."""
    return [n for n in config.table("models") if config.get(str, "models", n, "model") == model]


def _margins(config: Layer) -> tuple[float, int]:
    share = config.get(float, _LOOP, "compaction_trigger_ratio") or _SHARE
    reserved = config.get(int, _LOOP, "reserved_context_size")
    return share if 0.5 <= share < 1 else _SHARE, _RESERVED if reserved is None else reserved


def _threshold(config: Layer, model: str) -> int | None:
    """Return where the model compacts, or None if the user has not changed that."""
    share, reserved = margins = _margins(config)
    for alias in _aliases(config, model):
        size = config.get(int, "models", alias, "overrides", _SIZE)
        if not size and margins != (_SHARE, _RESERVED):
            size = config.get(int, "models", alias, _SIZE)
            size = size or config.get(int, "models", alias, "max_context_size")
        if size and size > 0:
            return min(int(size * share), size - reserved if reserved < size else size)
    return None
