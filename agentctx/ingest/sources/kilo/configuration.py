"""Kilo's files of settings in its own order of precedence. Their keys are OpenCode 1's."""

import os
from pathlib import Path

from agentctx.ingest.sources import layers
from agentctx.ingest.sources.kilo.paths import PLACES
from agentctx.ingest.sources.layers import Layer, load, load_inside
from agentctx.ingest.sources.opencode import configuration

_USER = "config.json", "kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc"
_PROJECT = "kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc"
_FOLDERS = ".kilocode", ".kilo"
_IN_FOLDER = "kilo.jsonc", "kilo.json", "opencode.jsonc", "opencode.json"


class Configuration(configuration.Configuration):
    key, schema, places = "kilo", "https://app.kilo.ai/config.json", PLACES
    names = configuration.Variables(
        *("KILO_CONFIG", "KILO_CONFIG_DIR", "KILO_DISABLE_PROJECT_CONFIG"),
        *("KILO_DISABLE_AUTOCOMPACT", "KILO_MODELS_PATH", "XDG_CACHE_HOME"),
    )

    def is_second(self, version: str) -> bool:
        return False

    def files(self, project: str | None) -> tuple[list[Layer], list[Layer]]:
        caller = self.where.caller
        found = _load(caller.place("$XDG_CONFIG_HOME/kilo"), _USER)
        choices = found[1:3]
        if file := self.variable(self.names.file):
            found.append(load(caller.absolute(file), comments=True))
        if project:
            names = *_PROJECT, *(f"{folder}/{name}" for folder in _FOLDERS for name in _IN_FOLDER)
            own = [load_inside(project, name, comments=True) for name in names]
            # OpenCode reads the files with its name too, and must not get Kilo's changes.
            choices = [each for each in own if os.path.basename(each.name).startswith("kilo")]
            found, choices = found + own, choices or own
        for folder in (
            *(f"{caller.home}/{name}" for name in _FOLDERS),
            self.variable(self.names.folder),
        ):
            found += _load(folder, _IN_FOLDER) if folder else []
        managed = _load(layers.system_folder("etc/kilo", "kilo"), _IN_FOLDER, managed=True)
        return found + managed, choices


def _load(folder: str | Path, names: tuple[str, ...], managed: bool = False) -> list[Layer]:
    return [load(Path(folder, name), comments=True, managed=managed) for name in names]
