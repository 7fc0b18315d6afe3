"""When Claude Code compacts, and how to move that."""

import re

from agentctx.connect.settings_file import Setting
from agentctx.ingest.sources.claude.configuration import Configuration
from agentctx.ingest.sources.layers import Layer, is_on
from agentctx.ingest.sources.tuning import Blocked, Change

KEY, VARIABLE = "autoCompactWindow", "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
PERCENT, NO_MILLION = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "CLAUDE_CODE_DISABLE_1M_CONTEXT"
SMALLEST, STANDARD, LARGEST = 100_000, 200_000, 1_000_000  # Windows.
MARGIN = 33_000  # It compacts this far below its window.
_FOR_SUMMARY = 20_000  # A percentage is of the window less this.


def threshold(config: Configuration, model: str) -> int | None:
    window = _from_variable(config)
    for layer in reversed(config.layers.all):
        window = _window(layer, model) if window is None else window
    limits = _limits(config, window or _largest_window(model))
    if window:
        limits[KEY] = window - MARGIN
    return min(limits.values(), default=None)


def switched_off(config: Configuration) -> tuple[str, Layer] | None:
    """Return the setting that turns automatic compaction off, and its source."""
    for name in ("DISABLE_COMPACT", "DISABLE_AUTO_COMPACT"):
        value, source = config.variable(name)
        if is_on(value):
            return name, source
    for layer in (*reversed(config.layers.all), config.account):
        if (enabled := layer.get(bool, "autoCompactEnabled")) is not None:
            return None if enabled else ("autoCompactEnabled", layer)
    return None


def change(config: Configuration, tokens: int, model: str) -> Change | Blocked:
    window = tokens + MARGIN
    if not SMALLEST <= window <= LARGEST:
        least, most = SMALLEST - MARGIN, LARGEST - MARGIN
        return Blocked(f"Claude Code compacts at {least:,} to {most:,} tokens. Choose within that.")
    if off := switched_off(config):
        return off[1].overrides(f"`{off[0]}`")
    variables = [name for name, limit in _limits(config, window).items() if limit < tokens]
    if _from_variable(config) not in (None, window):
        variables.append(VARIABLE)
    if variables:
        return config.variable(variables[0])[1].overrides(f"`{variables[0]}`")
    for layer in config.layers.stronger():
        if _window(layer, model) not in (None, window):
            return layer.overrides(f"`{KEY}`")
    # In one file, the model's own entry beats the key. `/autocompact` saves there.
    entries = [["modelSettings", name, KEY] for name in _entries(config.layers.own, model)]
    arm = {"env": {VARIABLE: str(window)}, "runners": ["claude"]}
    return config.layers.change([Setting(path, window) for path in ([KEY], *entries)], arm)


def _from_variable(config: Configuration) -> int | None:
    found = re.fullmatch(r"(\d{1,9})([km]?)", config.variable(VARIABLE)[0].lower())
    size = int(found[1]) * {"": 1, "k": 1000, "m": 1_000_000}[found[2]] if found else 0
    return min(max(size, SMALLEST), LARGEST) if size else None


def _window(layer: Layer, model: str) -> int | None:
    """Return the window that one file gives the model, and 0 for "auto". Bad values are ignored."""
    own = [layer.table("modelSettings", name)[KEY] for name in _entries(layer, model)]
    if own[:1] == ["auto"]:
        return 0
    sizes = (each for each in (*own, layer.values.get(KEY)) if type(each) is int)
    return next((size for size in sizes if SMALLEST <= size <= LARGEST), None)


def _entries(layer: Layer, model: str) -> list[str]:
    """Return the names under which a file gives the model a window: its id, then its alias."""
    id = _bare(model)
    named = [
        name for name in layer.table("modelSettings") if KEY in layer.table("modelSettings", name)
    ]
    exact = [name for name in named if _bare(name) == id]
    return exact + [name for name in named if id.startswith(f"claude-{_bare(name)}-")]


def _bare(model: str) -> str:
    return re.sub(r"(-\d{8})?(\[1m\])?$", "", model.lower(), count=1)


def _largest_window(model: str) -> int:
    return STANDARD if re.match(r"claude-(\w+-)?[34]\b(?!.*\[1m\])", model) else LARGEST


def _limits(config: Configuration, window: int) -> dict[str, int]:
    """Return the thresholds that variables impose beside a window, by the variables' names."""
    limits = {}
    if is_on(config.variable(NO_MILLION)[0]):
        window, limits[NO_MILLION] = min(window, STANDARD), STANDARD - MARGIN
    percent = config.variable(PERCENT)[0]
    if re.fullmatch(r"\d{1,3}(\.\d+)?", percent) and 0 < float(percent) <= 100:
        limits[PERCENT] = min(int((window - _FOR_SUMMARY) * float(percent) / 100), window - MARGIN)
    return limits
