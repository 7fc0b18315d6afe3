"""The settings that change pi's bill. See `tuning.Tuner`.

pi compacts when fewer than `reserveTokens` are free in the model's window, so a change raises that
number for one model. It has no setting for the size of a tool's output.
"""

import os
import re
from pathlib import Path

from agentctx.connect.settings_file import Setting
from agentctx.ingest.sources import tuning as t
from agentctx.ingest.sources.layers import Layer, Layers, load, load_inside
from agentctx.ingest.sources.pi.paths import PLACES
from agentctx.ingest.sources.recent import last_match
from agentctx.ingest.sources.tuning import Blocked, Change

_ENABLED, _RESERVE = ("compaction", "enabled"), "reserveTokens"
_USUAL_WINDOW = 128_000  # Of a model that the user defined.


def in_force(where: t.Where, model: str = "", version: str = "") -> t.InForce:
    config = _configuration(where)
    provider = _provider(where, model)
    reserve = config.strongest(int, *_override(provider, model))
    reserve = config.strongest(int, "compaction", _RESERVE) if reserve is None else reserve
    window = _window(where, provider, model)
    return t.InForce(
        threshold=max(1, window - reserve) if window and reserve is not None else None,
        never_compacts=config.strongest(bool, *_ENABLED) is False,
    )


def change(
    where: t.Where, wish: t.Wish, model: str = "", version: str = ""
) -> Change | Blocked | None:
    if not isinstance(wish, t.Compact):
        return None
    config, provider = _configuration(where), _provider(where, model)
    if config.strongest(bool, *_ENABLED) is False:
        return config.source(*_ENABLED).overrides("`compaction.enabled`")
    if not (window := _window(where, provider, model)):
        return Blocked(
            f"pi compacts by each model's window, and its files do not give that of {model}. "
            "Start pi while online, so that it saves its list of models."
        )
    if wish.tokens >= window:
        return Blocked(f"{model} cannot hold {wish.tokens:,} tokens. Choose fewer.")
    if where.project and config.own is config.all[0]:
        return Blocked(
            f"pi ignores the settings in {where.project}, as you have not trusted that folder. "
            "Start pi there and enter /trust, or add --all."
        )
    note = "It needs pi 0.86 or later."
    note += " Sessions that start in a subfolder do not get this." if where.project else ""
    return config.change([Setting(_override(provider, model), window - wish.tokens)], note=note)


def _override(provider: str, model: str) -> list[str]:
    return ["compaction", "modelOverrides", f"{provider}/{model}", _RESERVE]


def _file(where: t.Where, name: str, comments: bool = False) -> Layer:
    return load(where.caller.place(f"$PI_CODING_AGENT_DIR/{name}"), comments)


def _configuration(where: t.Where) -> Layers:
    user = _file(where, "settings.json")
    if not where.project or not _is_trusted(where, user, where.project):
        return Layers(where, [user], user)
    own = load_inside(where.project, ".pi/settings.json")
    return Layers(where, [user, own], own)


def _is_trusted(where: t.Where, user: Layer, project: str) -> bool:
    """Return the user's decision on the folder, or on the nearest one above it."""
    saved, folder = _file(where, "trust.json"), Path(os.path.realpath(project))
    decisions = (saved.get(bool, str(each)) for each in (folder, *folder.parents))
    usual = user.get(str, "defaultProjectTrust") == "always"
    return next((each for each in decisions if each is not None), usual)


def _provider(where: t.Where, model: str) -> str:
    """Return the provider through which the model was last used. Several may offer it."""
    used = rf'"provider": ?"([^"\\]+)", ?"model": ?"{re.escape(model)}"'
    return last_match(PLACES.roots(where.caller), ["*.jsonl", "*/*.jsonl"], used)


def _window(where: t.Where, provider: str, model: str) -> int | None:
    """Return the model's window as pi knows it: from the user's models, or its own saved list."""
    defined = Layer("", _file(where, "models.json", comments=True).table("providers", provider))
    saved = Layer("", _file(where, "models-store.json").table(provider))
    for source, usual in (defined, _USUAL_WINDOW), (saved, None):
        for entry in (each for each in source.items(dict, "models") if each.get("id") == model):
            usual = Layer("", entry).get(int, "contextWindow") or usual
            return defined.get(int, "modelOverrides", model, "contextWindow") or usual
    return defined.get(int, "modelOverrides", model, "contextWindow")
