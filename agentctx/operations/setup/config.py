"""Showing and changing settings. These need neither the store nor a settings file that is valid."""

import os
import re
from typing import Any

from agentctx.api.config import Changed, Listing, Location, OneSetting, Row
from agentctx.core import clock
from agentctx.core import setting_keys as keys
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.folders import Folders
from agentctx.core.setting_keys import ANY, Key
from agentctx.core.settings_loading import parse
from agentctx.core.text_files import text_of
from agentctx.operations import settings_files
from agentctx.operations.settings_files import Changes, at
from agentctx.operations.setup.setting_sources import (
    POLICY,
    Sources,
    lone_variables,
    masked,
    typed,
    unreadable,
)


def settings(caller: Caller, folders: Folders, key: str | None = None) -> Listing:
    """Return every setting, or only the setting or the table that `key` names."""
    sources = Sources(caller, folders)
    rows, name = [*sources.rows(), *sources.variables()], None
    if key is not None and (
        lone := [r for r in rows if r["type"] == "variable" and key in r["variables"]]
    ):
        rows, name = lone, lone[0]["key"]
    elif key is not None:
        name = keys.spelt(wanted := keys.parse(key))
        if setting := keys.find(wanted):
            rows = [sources.row(wanted, setting)]
        elif not (rows := [row for row in rows if row["key"].startswith(f"{name}.")]):
            raise UsageError(f"Nothing is set under {name}. {keys.nearest(wanted)}")
    listing = _listing(sources, rows)
    return OneSetting(**listing, **rows[0]) if rows[0]["key"] == name else listing


def location(caller: Caller, folders: Folders, shared: bool) -> Location:
    """Return the path of the user's settings file, or with `shared`, of the repository's."""
    files = _listing(Sources(caller, folders), [])["files"]
    if not (file := files["repository"] if shared else files["user"]):
        raise AgentctxError("There is no .ai-context/ here. Run `agentctx init` in a repository.")
    return {"files": files, "file": file}


def set_values(caller: Caller, folders: Folders, pairs: dict[str, str], shared: bool) -> Changed:
    changes: Changes = {}
    for name, text in pairs.items():
        key = _key(name, shared)
        if setting := keys.find(key):
            changes[key] = typed(text, setting.kind)
        elif isinstance(table := typed(text, dict), dict) and table:
            changes |= settings_files.leaves(table, key)
        else:
            raise UsageError(f"{name} is not one setting. {keys.nearest(key)}")
    for key, value in changes.items():
        _check(key, value)
    return _apply(caller, folders, changes, shared)


def unset(caller: Caller, folders: Folders, names: list[str], shared: bool) -> Changed:
    """Remove these keys from the file, even those that are no setting."""
    sources = Sources(caller, folders)
    document = sources.shared if shared else sources.users
    changes: Changes = {}
    for name in names:
        written = ("context", *keys.split(name)) if shared else keys.split(name)
        key = written if at(document, written) is not None else _key(name, shared)
        if at(document, key) is None and not keys.find(key) and len(key) > 1:
            raise UsageError(f"Nothing is set under {keys.spelt(key)}. {keys.nearest(key)}")
        changes[key] = None
    return _apply(caller, folders, changes, shared)


def _key(name: str, shared: bool) -> Key:
    if any(name in names for names, _ in lone_variables()):
        raise UsageError(f"{name} is an environment variable. Set it in your shell.")
    key = keys.parse(name)
    if shared and key == POLICY:
        return "context", *key
    if shared and (key[0] != "context" or len(key) == 1):
        raise UsageError(
            f"A repository cannot set {name}. Leave out --repo to set it for yourself."
        )
    return key


def _check(key: Key, value: Any) -> None:
    """Refuse a value that has the right type, but that a later command would stumble on."""
    from agentctx.models import table
    from agentctx.reading.policy import SHIPPED

    if ANY in key:
        raise UsageError(f"Put a name of your own in place of {ANY}.")
    if any("\ud800" <= character <= "\udfff" for character in f"{value}{''.join(key)}"):
        raise UsageError("That is not valid UTF-8. Check your terminal's encoding.")
    if not isinstance(value, str) or not value:
        return
    if key == ("timezone",):
        try:
            clock.zone(value)
        except AgentctxError as error:
            raise UsageError(str(error)) from error
    elif key == ("team", "url") and masked("team.url", value) != value:
        raise UsageError("team.url may not hold a password. Put it in PGPASSWORD or ~/.pgpass.")
    elif key == ("team", "url") and not re.match(r"postgres(ql)?://|\s*\w+\s*=", value):
        raise UsageError("Write team.url as postgresql://USER@HOST:PORT/DATABASE.")
    elif key == ("models", "model") and value != "auto":
        table.parse(value)
    elif key[-2:] == POLICY and not (value in SHIPPED or value.lower().endswith((".yaml", ".yml"))):
        raise UsageError(f"{value} is not a policy. Name a .yaml file, default or full.")


def _apply(caller: Caller, folders: Folders, changes: Changes, shared: bool) -> Changed:
    sources = Sources(caller, folders)
    file = sources.shared_file if shared else sources.file
    # A repository's file holds only the section `context`, without that name.
    as_written = {key[1:] if shared else key: value for key, value in changes.items()}
    was_changed = False

    def problems(text: str) -> dict[Key, str]:
        try:
            document = parse(text_of(text.encode(errors="replace")))
        except (ValueError, RecursionError) as error:
            raise AgentctxError(unreadable(file, error)) from error
        return keys.problems({"context": document} if shared else document)

    def change(old: str) -> str:
        """Return the new text. Other mistakes may stay, or two could never be repaired."""
        nonlocal was_changed
        before = problems(old)
        new = settings_files.changed(old, as_written)
        for key, why in problems(new).items():
            if key not in before or key in changes:
                raise UsageError(f"Nothing was changed. {_explained(key, why)}")
        was_changed = new != old
        return new

    if shared:
        sources.workspace.require_folder()
        with sources.workspace.changing():
            sources.workspace.edit(sources.shared_name, lambda text, _: change(text))
    else:
        settings_files.edit(file, change)
    if changes.get(("titles",)) is False and os.path.exists(caller.store() or folders.store):
        from agentctx.operations import base

        with base.opened(caller, folders):  # Opening the store removes them.
            pass
    now = Sources(caller, folders)
    rows = [now.row(key, setting) for key in changes if (setting := keys.find(key))]
    weaker = ("default", "user file", "repository" if shared else "")
    return {
        **_listing(now, rows),
        "file": str(file),
        "changed": was_changed,
        "keys": list(map(keys.spelt, changes)),
        "overridden_by": {row["key"]: row["source"] for row in rows if row["source"] not in weaker},
    }


def _explained(key: Key, why: str) -> str:
    name = keys.spelt(key)
    if setting := keys.find(key):
        return f"{name} ({keys.described(setting.kind)}) cannot be that. {why}"
    needed = [s.key[-1] for s in keys.every() if s.is_under(key) and s.default is keys.REQUIRED]
    if needed and ANY in (s.key[len(key) - 1] for s in keys.every() if s.is_under(key)):
        together = " ".join(f"{name}.{field} VALUE" for field in needed)
        why += f" Set them together, or unset the whole of it:\n  agentctx config set {together}"
    return f"{name} would not be valid. {why}"


def _listing(sources: Sources, rows: list[Row]) -> Listing:
    shared = str(sources.shared_file) if sources.workspace.is_initialised else None
    return {
        "settings": rows,
        "files": {"user": str(sources.file), "repository": shared},
        "problems": sources.problems(),
    }
