"""When OpenCode compacts, and how to move that for one model.

It compacts some way below the model's limit on input, so a change lowers that limit. The other
key, `compaction.reserved` or `buffer`, is shared by all models, and would starve a smaller one.
"""

import re
from bisect import bisect_left
from functools import cached_property
from typing import Any

from agentctx.connect.settings_file import Setting
from agentctx.ingest.sources.layers import Layer, is_on, load
from agentctx.ingest.sources.opencode.configuration import Configuration
from agentctx.ingest.sources.tuning import Blocked, Change

_OLD, _NEW = "provider", "providers"  # Version 2 reads both.
_OTHERS = "context", "output"
_RESERVED, _MOST_OUTPUT = 20_000, 32_000  # In version 1.
_SHARE, _LEAST_BUFFER = 0.15, 16_000  # In version 2.


def switched_off(config: Configuration) -> tuple[str, Layer] | None:
    """Return the setting that turns automatic compaction off, and its source."""
    if not config.second and is_on(config.variable(config.names.no_compaction)):
        return config.names.no_compaction, Layer("your environment", {})
    for layer in reversed(config.layers.all):
        if (auto := layer.get(bool, "compaction", "auto")) is not None:
            return None if auto else ("compaction.auto", layer)
    return None


class Limits:
    """One model's limits."""

    def __init__(self, config: Configuration, model: str) -> None:
        self._config, self._model, self._provider = config, model, config.provider(model)
        self._given: dict[str, int] = {}  # By the settings, where the rest is the catalogue's.
        self._buffer: Any = None
        for layer in config.layers.all:
            self._given |= self._in(layer)
            shared = layer.table("compaction")
            for key in ("reserved", "buffer") if config.second else ("buffer", "reserved"):
                if _is_buffer(shared.get(key)):
                    self._buffer = shared[key]

    @property
    def window(self) -> int | None:
        return (self._listed | self._given).get("context")

    def threshold(self) -> int | None:
        if not self._given and self._buffer is None:
            return None
        limits = self._listed | self._given
        if self._buffer is not None and not self._given and not self._config.second:
            return self._threshold(limits) if "input" in limits else None
        return self._threshold(limits)

    def change(self, tokens: int) -> Change | Blocked:
        config = self._config
        if off := switched_off(config):
            return off[1].overrides(f"`{off[0]}`")
        if not self._provider:
            return Blocked(
                f"{config.title} compacts by each model's limits, and the provider of "
                f"{self._model or 'your model'} is not known. Run a session with it first."
            )
        limits = self._listed | self._given
        # Version 2 ignores a buffer that leaves no room, so the search begins above the buffer.
        least = tokens + (self._buffer if type(self._buffer) is int else 0)
        sizes = range(least, least + 100 * tokens)
        size = least + bisect_left(sizes, tokens, key=lambda n: self._below(n, limits))
        if size > min(limits.get("context") or size, self._listed.get("input") or size):
            return Blocked(f"{self._model} cannot hold {tokens:,} tokens. Choose fewer.")
        for layer in config.layers.stronger():
            if self._in(layer).get("input", size) != size:
                return layer.overrides(f"The `limit` of {self._model}")
        return self._in_new_form(size) if config.second else self._in_old_form(size, limits)

    def _in_new_form(self, size: int) -> Change | Blocked:
        """Return the change in version 2's form.

        In one file, a provider's new form hides all of its old one, such as its address.
        """
        config, own = self._config, self._config.layers.own
        if not own.table(_NEW, self._provider) and own.table(_OLD, self._provider):
            if all(name in self._in(own) for name in _OTHERS):
                return config.change([Setting(self._path(_OLD, "input"), size)])
            later = [each for each in config.choices if each in config.layers.stronger()]
            earlier = [each for each in config.choices if not each.table(_OLD, self._provider)]
            if not later and (not earlier or "input" in self._in(own)):
                return own.overrides(f"`{_OLD}.{self._provider}`")
            own = (later or earlier)[0]
        return config.change([Setting(self._path(_NEW, "input"), size)], own=own)

    def _in_old_form(self, size: int, limits: dict[str, int]) -> Change | Blocked:
        """Version 1 refuses to start if a file has one limit without the other two."""
        config = self._config
        missing = [name for name in _OTHERS if name not in self._in(config.layers.own)]
        if not all(name in limits for name in missing):
            return Blocked(
                f"{config.title} needs all the limits of {self._model} at once, and its list of "
                f"models does not have them. Run `{config.key} models --refresh`."
            )
        values = {name: limits[name] for name in missing} | {"input": size}
        note = f"{config.title} needs the model's other limits repeated, at their present values."
        settings = [Setting(self._path(_OLD, name), value) for name, value in values.items()]
        return config.change(settings, note if missing else "")

    def _path(self, form: str, *names: str) -> list[str]:
        return [form, self._provider, "models", self._model, "limit", *names]

    def _in(self, layer: Layer) -> dict[str, int]:
        new = self._config.second and layer.table(_NEW, self._provider)
        return _sizes(layer.table(*self._path(_NEW if new else _OLD)))

    @cached_property
    def _listed(self) -> dict[str, int]:
        """Return the limits in version 1's copy of the catalogue of models."""
        config, caller = self._config, self._config.where.caller
        cache = config.variable(config.names.cache) or f"{caller.home}/.cache"
        catalogue = load(
            config.variable(config.names.models) or f"{cache}/{config.key}/models.json"
        )
        return _sizes(catalogue.table(self._provider, "models", self._model, "limit"))

    def _threshold(self, limits: dict[str, int]) -> int | None:
        if self._config.second:
            window = min((limits[n] for n in ("input", "context") if n in limits), default=None)
            return window and self._below(window, limits)
        if "input" in limits:
            return self._below(limits["input"], limits)
        output = min(limits.get("output", _MOST_OUTPUT), _MOST_OUTPUT)
        return max(0, limits["context"] - output) if "context" in limits else None

    def _below(self, size: int, limits: dict[str, int]) -> int:
        """Return the threshold that goes with a limit on input."""
        buffer = self._buffer
        if not self._config.second:
            usual = min(_RESERVED, limits.get("output", _RESERVED))
            return max(0, size - (buffer if type(buffer) is int else usual))
        if isinstance(buffer, str):
            buffer = round(size * float(buffer[:-1]) / 100)
        if type(buffer) is int and buffer < size:
            return size - buffer
        return size - max(int(size * _SHARE), _LEAST_BUFFER if size >= 2 * _LEAST_BUFFER else 0)


def _is_buffer(value: Any) -> bool:
    """Return whether the value is a number of tokens or a percentage."""
    return bool(re.fullmatch(r"\d{1,9}|'\d{1,2}(\.\d+)?%'", repr(value)))


def _sizes(limit: dict[str, Any]) -> dict[str, int]:
    return {name: size for name, size in limit.items() if type(size) is int and 0 < size < 2**53}
