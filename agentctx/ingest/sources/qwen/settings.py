"""The settings that change Qwen Code's bill. See `tuning.Tuner`."""

import os
import re
from contextlib import suppress
from pathlib import Path

from agentctx.connect.settings_file import Setting
from agentctx.core.agent_traits import UNLIMITED
from agentctx.ingest.sources import layers
from agentctx.ingest.sources import tuning as t
from agentctx.ingest.sources.layers import Layers, load, load_inside
from agentctx.ingest.sources.qwen.paths import PLACES
from agentctx.ingest.sources.tuning import Blocked, Change

_SHARE, _CAP = ("context", "autoCompactThreshold"), ("tools", "truncateToolOutputThreshold")
_DIGITS = 7  # Enough to give a share of the window to the token.
_MARGIN = 33_000  # It compacts at least this far below the window.
_LEAST = 60_000  # Tokens. Below that, a compaction leaves little room before the next.
_CHATS, _TAIL = 20, 256 << 10  # How many of the latest chats say what windows are, and their bytes.
_WINDOW = re.compile(rb'"model": ?"([^"]+)".*"contextWindowSize": ?([1-9]\d{3,8})\b')
_PIECES = "It also reads files in pieces of this size, and the replay pays for those requests."


def in_force(where: t.Where, model: str = "", version: str = "") -> t.InForce:
    config = configuration(where)
    share, cap = config.strongest(float, *_SHARE), config.strongest(int, *_CAP)
    window = _windows(where).get(model) if share and 0 < share <= 1 else None
    return t.InForce(
        threshold=min(round(share * window), window - _MARGIN) if share and window else None,
        cap=UNLIMITED if cap is not None and cap <= 0 else cap,
        servers=config.table("mcpServers"),
        off=t.Off(frozenset(config.items(str, "mcp", "excluded"))),
    )


def change(
    where: t.Where, wish: t.Wish, model: str = "", version: str = ""
) -> Change | Blocked | None:
    config, note = configuration(where), ""
    match wish:
        case t.Compact(tokens):
            windows = _windows(where)
            if blocked := _unfit(tokens, model, windows):
                return blocked
            setting = Setting([*_SHARE], round(tokens / windows[model], _DIGITS))
            note = f"It is a share of {model}'s window, so a smaller model compacts sooner."
        case t.Cap(characters):
            setting, note = Setting([*_CAP], characters), _PIECES
        case t.ServerOff(name):
            setting = Setting(["mcp", "excluded"], name, listed=True)
        case _:
            return None
    if where.project and config.own is config.all[1]:
        return Blocked(
            f"Qwen Code ignores the settings in {where.project}, as you do not trust that "
            "folder. Trust it in Qwen Code, or add --all."
        )
    if where.project:
        note += " Sessions that start in a subfolder do not get this."
    # It would add its format's version to a new file, which an undo would then leave behind.
    layout = None if config.own.values else config.strongest(int, "$version")
    opening = [Setting(["$version"], layout)] if layout else []
    return config.change([*opening, setting], note=note.strip())


def configuration(where: t.Where) -> Layers:
    env, usual = where.caller.env, layers.system_folder("etc/qwen-code", "QwenCode")
    file = Path(env.get("QWEN_CODE_SYSTEM_SETTINGS_PATH") or usual / "settings.json")
    first = env.get("QWEN_CODE_SYSTEM_DEFAULTS_PATH") or file.parent / "system-defaults.json"
    defaults, system = (load(each, comments=True, managed=True) for each in (first, file))
    user = load(where.caller.place("$QWEN_HOME/settings.json"), comments=True)
    config = Layers(where, [defaults, user, system], user)
    if not where.project or _is_distrusted(config, where.project):
        return config
    own = load_inside(where.project, ".qwen/settings.json", comments=True)
    return Layers(where, [defaults, user, own, system], own)


def _is_distrusted(config: Layers, project: str) -> bool:
    rules = config.where.caller.place("$QWEN_HOME/trustedFolders.json")
    is_asked = config.strongest(bool, "security", "folderTrust", "enabled")
    return bool(is_asked) and not layers.trust(rules, project)


def _unfit(tokens: int, model: str, windows: dict[str, int]) -> Blocked | None:
    """Return why no one share of the window gives this threshold safely, if so."""
    if model not in windows:
        return Blocked(
            f"Qwen Code compacts at a share of the window, and your latest chats do not say how "
            f"large that of {model or 'your model'} is. Use that model once more."
        )
    smallest = min(windows, key=windows.__getitem__)
    if smallest != model and (soonest := tokens * windows[smallest] // windows[model]) < _LEAST:
        return Blocked(
            f"Qwen Code has one share of the window for all models, and {smallest}, which you also "
            f"use, would compact at {soonest:,} tokens. Run `/compress` yourself in long sessions."
        )
    return None


def _windows(where: t.Where) -> dict[str, int]:
    """Return each model's window, as the latest chats note it beside every response."""
    windows: dict[str, int] = {}
    chats = layers.matching(PLACES.roots(where.caller)[0], "*/chats/*.jsonl")
    with suppress(OSError):
        for chat in sorted(filter(os.path.isfile, chats), key=os.path.getmtime)[-_CHATS:]:
            with open(chat, "rb") as file:
                file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL))
                found = _WINDOW.findall(file.read())
            windows |= {name.decode(errors="replace"): int(size) for name, size in found}
    return windows
