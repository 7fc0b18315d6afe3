"""OpenCode's files of settings in its own order of precedence, and what its database adds.

OPENCODE_CONFIG_CONTENT is not read: that variable can hold keys, so it stays with the caller.
"""

import os
import sqlite3
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from agentctx.connect.settings_file import Setting
from agentctx.core.agents import AGENTS
from agentctx.ingest.sources import layers
from agentctx.ingest.sources.layers import Layer, Layers, load, load_inside
from agentctx.ingest.sources.opencode.paths import PLACES
from agentctx.ingest.sources.tuning import Blocked, Change, Where
from agentctx.ingest.transcript import Transcript

_NAMES = "opencode.json", "opencode.jsonc"
_PROVIDERS = (
    "SELECT json_extract(model, '$.providerID') FROM session_v2"
    " WHERE json_extract(model, '$.id') = ? ORDER BY time_updated DESC LIMIT 1",
    "SELECT json_extract(data, '$.providerID') FROM message"
    " WHERE json_extract(data, '$.modelID') = ? ORDER BY rowid DESC LIMIT 1",
)


class Variables(NamedTuple):
    """The names of the variables that change the settings."""

    file: str = "OPENCODE_CONFIG"
    folder: str = "OPENCODE_CONFIG_DIR"
    no_project: str = "OPENCODE_DISABLE_PROJECT_CONFIG"
    no_compaction: str = "OPENCODE_DISABLE_AUTOCOMPACT"
    models: str = "OPENCODE_MODELS_PATH"
    cache: str = "XDG_CACHE_HOME"


class Configuration:
    """Version 2 reads most of version 1's keys as well as its own, but merges files otherwise."""

    key, schema, places = "opencode", "https://opencode.ai/config.json", PLACES
    names = Variables()

    def __init__(self, where: Where, version: str) -> None:
        self.where, self.title = where, AGENTS[self.key].title
        self.second = self.is_second(version)
        is_off = layers.is_on(self.variable(self.names.no_project))
        self.ignores_project = bool(where.project) and is_off
        found, self.choices = self.files(None if is_off else where.project)
        existing = [layer for layer in self.choices if os.path.lexists(layer.name)]
        self.layers = Layers(where, found, existing[-1] if existing else self.choices[0])

    def variable(self, name: str) -> str | None:
        return self.where.caller.env.get(name)

    def is_second(self, version: str) -> bool:
        if version[:1].isdecimal() and not version.startswith("0.0.0"):
            return not version.startswith(("0.", "1."))
        return bool(self._ask("SELECT id FROM session_v2 LIMIT 1"))

    def files(self, project: str | None) -> tuple[list[Layer], list[Layer]]:
        """Return all the files, the weakest first, and those that a change may go into."""
        caller = self.where.caller
        folder, moved = caller.place("$XDG_CONFIG_HOME/opencode"), self.variable(self.names.folder)
        choices = _pair(moved if moved and self.second else folder)
        found = ([] if self.second else [load(f"{folder}/config.json", comments=True)]) + choices
        if file := self.variable(self.names.file):
            found.append(load(caller.absolute(file), comments=True))
        if project:
            names = *_NAMES, *(f".opencode/{name}" for name in _NAMES)
            choices = [load_inside(project, name, comments=True) for name in names]
            found += choices
        if not self.second:
            found += _pair(f"{caller.home}/.opencode") + (_pair(moved) if moved else [])
        return found + _pair(layers.system_folder("etc/opencode", "opencode"), True), choices

    def change(
        self, settings: list[Setting], note: str = "", own: Layer | None = None
    ) -> Change | Blocked:
        """Return the change that writes these settings.

        OpenCode adds a schema to a file without one, after which no undo would be exact.
        """
        config = self.layers._replace(own=own or self.layers.own)
        found = config.change(settings, note=note)
        if isinstance(found, Change) and settings and "$schema" not in config.own.values:
            return found._replace(settings=[Setting(["$schema"], self.schema), *settings])
        return found

    def provider(self, model: str) -> str:
        """Return the provider through which the model was last used, or is set to be."""
        for query in _PROVIDERS if self.second else _PROVIDERS[1:]:
            if found := self._ask(query, model):
                return found
        provider, _, default = (self.layers.strongest(str, "model") or "").partition("/")
        return provider if default == model else ""

    def _ask(self, query: str, *given: str) -> str:
        databases = (path for path in self.places.roots(self.where.caller) if os.path.isfile(path))
        for path in databases:
            with suppress(OSError, sqlite3.Error), ExitStack() as resources:
                row = Transcript(path, 0, resources).database().execute(query, given).fetchone()
                if row and row[0]:
                    return str(row[0])
        return ""


def _pair(folder: str | Path, managed: bool = False) -> list[Layer]:
    return [load(Path(folder, name), comments=True, managed=managed) for name in _NAMES]
