"""Reads an agent's settings from its several files, and says which of them has the last word."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from agentctx.connect import settings_file, user_files
from agentctx.connect.settings_file import Setting
from agentctx.core.confinement import confined
from agentctx.core.errors import AgentctxError
from agentctx.core.git import ignoring
from agentctx.core.memo import Memo
from agentctx.ingest.sources.tuning import Blocked, Change, Where

T = TypeVar("T")

ROOT = Path("/")  # Of the folders in which an administrator puts settings.
# An entry that turns a server off must name a way to reach it, or agents reject or ignore it.
NO_COMMAND, NO_URL = "turned-off-by-agentctx", "https://turned-off-by-agentctx.invalid"

_tried: Memo[bytes] = Memo(32)  # Every audit tries the same edits again.


class Layer(NamedTuple):
    """One source of settings: a file, or the environment."""

    name: str
    values: dict[str, Any]
    managed: bool = False  # An administrator wrote it.
    fault: str = ""  # Why the file cannot be used, if so.

    def get(self, kind: type[T], *names: str) -> T | None:
        """Return the value at that place, if there is one of that kind."""
        found: Any = self.values
        for name in names:
            found = found.get(name) if isinstance(found, dict) else None
        if kind is float and type(found) is int and abs(found) < 2**53:
            found = float(found)
        return found if type(found) is kind else None

    def table(self, *names: str) -> dict[str, Any]:
        return self.get(dict, *names) or {}

    def items(self, kind: type[T], *names: str) -> list[T]:
        """Return the items of that kind in the list at that place."""
        return [each for each in self.get(list, *names) or () if type(each) is kind]

    def overrides(self, what: str) -> Blocked:
        remedy = "Ask whoever manages this machine." if self.managed else "Remove it there first."
        return Blocked(f"{what} in {self.name} would override this change. {remedy}")


class Layers(NamedTuple):
    where: Where
    all: list[Layer]  # The weakest first.
    own: Layer  # The one of them that a change goes into.
    reach: str = "Other worktrees get this only if you commit the file."  # Of a project's own.

    def strongest(self, kind: type[T], *names: str) -> T | None:
        found = (layer.get(kind, *names) for layer in reversed(self.all))
        return next((value for value in found if value is not None), None)

    def source(self, *names: str) -> Layer:
        """Return the strongest layer that has a value at that place, which one of them must."""
        return [each for each in self.all if names[-1] in each.table(*names[:-1])][-1]

    def items(self, kind: type[T], *names: str) -> list[T]:
        """Return the items of a list that the agent joins across its files."""
        return [each for layer in self.all for each in layer.items(kind, *names)]

    def table(self, *names: str) -> dict[str, Any]:
        """Return a table that the agent merges across its files, at every depth."""
        return merged(layer.table(*names) for layer in self.all)

    def stronger(self) -> list[Layer]:
        """Return the layers that outrank our own, the strongest first."""
        position = next(n for n, layer in enumerate(self.all) if layer is self.own)
        return self.all[:position:-1]

    def overriding(self, setting: Setting) -> Blocked | None:
        """Return what stands in the way, if a stronger layer gives the setting another value."""
        for layer in self.stronger():
            if (value := layer.table(*setting.path[:-1]).get(setting.path[-1])) is not None:
                same = setting.listed or repr(value) == repr(setting.value)
                return None if same else layer.overrides(f"`{'.'.join(setting.path)}`")
        return None

    def change(
        self, settings: list[Setting], arm: dict[str, Any] | None = None, note: str = ""
    ) -> Change | Blocked:
        """Return the change of our own file, unless that file or a stronger one rules it out."""
        path, project = Path(self.own.name), self.where.project
        if self.own.fault:
            return Blocked(self.own.fault)
        if project and sum(os.path.realpath(each.name) == str(path) for each in self.all) > 1:
            return Blocked(f"{path} holds the settings of all your projects. Add --all.")
        if blocked := next(filter(None, map(self.overriding, settings)), None):
            return blocked
        note = f"{note} {self.reach if project else ''}".strip()
        try:
            data = user_files.read(path)
            _tried.get(
                (path, repr(settings)), lambda: settings_file.applied(path, data, settings), data
            )
            return Change(path, settings, bool(project) and ignoring.is_tracked(path), arm, note)
        except AgentctxError as error:
            return Blocked(str(error))


def load(file: str | Path, comments: bool = False, managed: bool = False) -> Layer:
    """Return a file's layer, which is empty if the file is missing or cannot be used."""
    path = Path(file)
    try:
        values = settings_file.parsed(path, user_files.read(path), comments)
        return Layer(str(path), values, managed)
    except AgentctxError as error:
        return Layer(str(path), {}, managed, str(error))
    except ValueError as error:
        return Layer(str(path), {}, managed, f"{path} does not parse ({error}). Correct it first.")


def load_inside(project: str, name: str, comments: bool = False) -> Layer:
    """Return the layer of a project's file. A clone's links that leave it are not followed."""
    root = Path(os.path.realpath(project))
    try:
        path = confined(root, name)
    except AgentctxError as error:
        return Layer(str(root / name), {}, fault=str(error))
    if path.suffix != Path(name).suffix:  # Or a link could have us write to a script.
        return Layer(str(root / name), {}, fault=f"{name} is a link to {path}. Make it a file.")
    return load(path, comments)


def trust(file: str | Path, project: str) -> bool | None:
    """Return what a `trustedFolders.json` says of the project's folder, or None if nothing.

    Of the rules that cover the folder, the one with the longest path decides.
    """
    rules, folder = load(file, comments=True).values, Path(project).resolve()
    for path in sorted(rules, key=len, reverse=True):
        covered = os.path.dirname(path) if rules[path] == "TRUST_PARENT" else path
        if os.path.isdir(covered) and folder.is_relative_to(Path(covered).resolve()):
            return rules[path] in ("TRUST_FOLDER", "TRUST_PARENT")
    return None


def matching(folder: str | Path, pattern: str) -> list[Path]:
    """Return the paths in a folder that match, in order, and none if it cannot be listed."""
    names = glob.glob(pattern, root_dir=folder) if os.path.isdir(folder) else []
    return [Path(folder, name) for name in sorted(names)]


def system_folder(linux: str, mac: str) -> Path:
    """Return the folder of an agent's settings for all the users of this machine."""
    return ROOT / (f"Library/Application Support/{mac}" if sys.platform == "darwin" else linux)


def merged(tables: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    whole: dict[str, Any] = {}
    for table in tables:
        for name, value in table.items():
            both = isinstance(value, dict) and isinstance(whole.get(name), dict)
            whole[name] = merged([whole[name], value]) if both else value
    return whole


def is_on(variable: str | None) -> bool:
    return (variable or "").strip().lower() in ("1", "true", "yes", "on")


def too_old(title: str, version: str, since: str) -> Blocked | None:
    """Return why not, if the version is known and comes before one that has the setting."""
    theirs, needed = ([*map(int, re.findall(r"\d{1,9}", each)[:3])] for each in (version, since))
    if len(theirs) < len(needed) or not any(theirs) or theirs >= needed:  # 0.0.0 is a preview.
        return None
    return Blocked(
        f"Your latest sessions ran {title} {version}, and this needs {since} or later. Update it."
    )


def for_all_projects(
    title: str, where: Where, own: Layer, settings: list[Setting], missing: str, note: str
) -> Change | Blocked:
    """Return the change of a file that only the user has. With no settings, it has `missing`."""
    if not settings:
        return Blocked(own.fault or f"{own.name} has {missing}.")
    if where.project:
        return Blocked(f"{title} has this setting only for all projects at once. Add --all.")
    return Layers(where, [own], own).change(settings, note=note)


def unknown_server(title: str, name: str) -> Blocked:
    return Blocked(
        f"The MCP server {name} is in none of {title}'s settings here, so it may be gone already. "
        "If a flag or an editor adds it, remove it there."
    )


def arm_with_server(name: str, entry: Mapping[str, Any]) -> dict[str, Any] | None:
    """Return the arm for `rig` that has this server. Arms can have only local ones."""
    if "command" not in entry:
        return None
    return {"mcp": {name: {key: entry[key] for key in ("command", "args", "env") if key in entry}}}
