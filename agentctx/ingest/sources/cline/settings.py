"""The settings that change Cline's bill. See `tuning.Tuner`.

It compacts near the end of the window, which a provider's entry can lower. Its cap on output is
low already, and a project has no settings of its own.
"""

from agentctx.connect.agents import configs
from agentctx.connect.settings_file import Setting
from agentctx.ingest.sources import tuning as t
from agentctx.ingest.sources.layers import Layer, for_all_projects, load
from agentctx.ingest.sources.tuning import Blocked, Change

_WINDOW = "contextWindow"
# It compacts at 90% of the window, but counts three characters a token, where models have more.
_SHARE = 0.7
_ROUGHLY = "Cline goes by its own estimate of the text, so it compacts only roughly there."


def in_force(where: t.Where, model: str = "", version: str = "") -> t.InForce:
    providers, servers = _file(where, "providers.json"), _servers(where)
    windows = (providers.get(int, *path) or 0 for path in _paths(providers, model))
    names = servers.table("mcpServers")
    return t.InForce(
        threshold=next((round(_SHARE * window) for window in windows if window > 0), None),
        never_compacts=_is_switched_off(where),
        servers=names,
        off=t.Off(frozenset(n for n in names if servers.get(bool, "mcpServers", n, "disabled"))),
    )


def change(
    where: t.Where, wish: t.Wish, model: str = "", version: str = ""
) -> Change | Blocked | None:
    match wish:
        case t.Compact(tokens):
            if _is_switched_off(where):
                return _file(where, "global-settings.json").overrides("`compactionEnabled`")
            own, note = _file(where, "providers.json"), _ROUGHLY
            settings = [Setting(path, round(tokens / _SHARE)) for path in _paths(own, model)]
            missing = f"no provider whose model is {model}. Choose that model in Cline first"
        case t.ServerOff(name):
            own, note = _servers(where), ""
            known = name in own.table("mcpServers")
            settings = [Setting(["mcpServers", name, "disabled"], True)] if known else []
            missing = f"no server called {name}. Remove it from the plugin that adds it"
        case _:
            return None
    return for_all_projects("Cline", where, own, settings, missing, note)


def _file(where: t.Where, name: str) -> Layer:
    return load(
        where.caller.place(f"$CLINE_DATA_DIR/settings/{name}|$CLINE_DIR/data/settings/{name}")
    )


def _servers(where: t.Where) -> Layer:
    return load(configs(where.caller)["cline"].path)


def _is_switched_off(where: t.Where) -> bool:
    return _file(where, "global-settings.json").get(bool, "compactionEnabled") is False


def _paths(providers: Layer, model: str) -> list[list[str]]:
    """Return where each provider that is set to the model has its window."""
    entries = (["providers", name, "settings"] for name in providers.table("providers"))
    return [[*entry, _WINDOW] for entry in entries if providers.get(str, *entry, "model") == model]
