"""Changes settings in an agent's JSON or TOML file, and leaves every other byte alone.

Nothing here touches the disk. A path only says which format a file has, and names it in errors.
Contents of None stand for a file that does not exist.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from tomlkit.exceptions import TOMLKitError

from agentctx.connect import json_text, toml_text
from agentctx.connect.user_files import UNSAFE, encoded, refusal

_ABSENT: Any = object()


class Setting(Struct):
    """A value at a place in the file. With `listed`, the value joins the list at that place."""

    path: list[str]
    value: Any
    listed: bool = False


def parsed(path: Path, data: bytes | None, comments: bool = True) -> dict[str, Any]:
    """Return a file's settings. Raise ValueError if they do not parse."""
    try:
        text = _text(path, data)
        found = (toml_text if _is_toml(path) else json_text).loads(text, comments)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(found, dict):
        raise ValueError("it is not a table of settings")
    return found


def holds(path: Path, data: bytes | None, settings: Sequence[Setting]) -> bool:
    """Return whether the file has all of the settings."""
    file = _File(path, data)
    return all(map(file.holds, settings))


def applied(path: Path, data: bytes | None, settings: Sequence[Setting]) -> bytes:
    """Return the file with the settings in it. New ones go last, where order decides."""
    file = _File(path, data)
    for setting in settings:
        if file.holds(setting):
            continue
        if setting.listed:
            file.append(setting.path, setting.value)
        else:
            file.put(setting.path, setting.value)
    return file.data


def reverted(
    path: Path, before: bytes | None, after: bytes, now: bytes | None, settings: Sequence[Setting]
) -> bytes | None:
    """Return `before` if the file is as we left it, and otherwise the file less our settings."""
    if now == after:
        return before
    old, file = _File(path, before), _File(path, now)
    ours = [setting for setting in reversed(settings) if not old.holds(setting)]
    undone = [setting for setting in ours if _undo(file, old, setting)]
    return file.data if undone else now


def _undo(file: "_File", old: "_File", setting: Setting) -> bool:
    """Take one setting back, and return whether it was still there."""
    names = setting.path
    if not file.holds(setting):
        if setting.listed or file.value(names) in (old.value(names), _ABSENT):
            return False
        why = f"has had `{'.'.join(names)}` changed since the fix"
        raise refusal(file.path, why, "Keep your value, or remove it by hand and undo again.")
    if setting.listed:
        file.remove([*names, file.value(names).index(setting.value)])
    elif old.value(names) is _ABSENT:
        file.remove(names)
    else:
        file.put(names, old.value(names))
    for depth in range(len(names), 0, -1):  # What was added only to hold the setting goes too.
        if file.value(names[:depth]) in ([], {}) and old.value(names[:depth]) is _ABSENT:
            file.remove(names[:depth])
    return True


def difference(
    path: Path, old: bytes | None, new: bytes | None, settings: Sequence[Setting]
) -> list[str]:
    """Return a diff of the settings alone, as the lines around them may hold secrets."""
    files, lines = (_File(path, old), _File(path, new)), []
    for setting in settings:
        label, sides = ".".join(setting.path), [file.value(setting.path) for file in files]
        if setting.listed:
            label += "[]"
            sides = [setting.value if file.holds(setting) else _ABSENT for file in files]
        lines += [
            f"{sign} {label}: {json.dumps(side, ensure_ascii=False, default=str)}"
            for sign, side in zip("-+", sides, strict=True)
            if side is not _ABSENT and sides[0] != sides[1]
        ]
    return list(dict.fromkeys(lines))


class _File:
    """A file's text beside its values. Each edit is made to both, and they must still agree."""

    def __init__(self, path: Path, data: bytes | None) -> None:
        try:
            self._values = parsed(path, data)
        except ValueError as error:
            raise refusal(path, f"does not parse ({error})") from error
        self.path, self.data = path, encoded(_text(path, data), data)

    def value(self, names: Sequence[str]) -> Any:
        found: Any = self._values
        for name in names:
            if not isinstance(found, dict):
                raise refusal(self.path, f"has no table that could hold `{name}`")
            if name not in found:
                return _ABSENT
            found = found[name]
        return found

    def holds(self, setting: Setting) -> bool:
        found = self.value(setting.path)
        if found is _ABSENT or not setting.listed:
            return bool(found == setting.value) and type(found) is type(setting.value)
        if not isinstance(found, list):
            raise refusal(self.path, f"has no list under `{'.'.join(setting.path)}`")
        return setting.value in found

    def put(self, names: list[str], value: Any) -> None:
        self._holder(names)[names[-1]] = value
        edit = toml_text.put if _is_toml(self.path) else json_text.put_last
        self._edit(edit, names, value)

    def append(self, names: list[str], item: Any) -> None:
        self._holder(names).setdefault(names[-1], []).append(item)
        edit = toml_text.append if _is_toml(self.path) else json_text.append
        self._edit(edit, names, item)

    def remove(self, names: list[Any]) -> None:
        del self._holder(names)[names[-1]]
        edit = toml_text.remove_lines if _is_toml(self.path) else json_text.remove
        self._edit(edit, names)

    def _holder(self, names: list[Any]) -> Any:
        holder = self._values
        for name in names[:-1]:
            holder = holder.setdefault(name, {})
        return holder

    def _edit(self, edit: Callable[..., str], *given: Any) -> None:
        try:
            data = encoded(edit(_text(self.path, self.data), *given), self.data)
            values = parsed(self.path, data)
            agree = _filled(values) == _filled(self._values)
        except (ValueError, TypeError, RecursionError, TOMLKitError) as error:
            raise refusal(self.path, UNSAFE) from error
        if not agree:
            raise refusal(self.path, UNSAFE)
        self.data, self._values = data, values


def _filled(value: Any) -> Any:
    """Return the value without its empty members: TOML drops a table with its last key."""
    if not isinstance(value, dict):
        return value
    members = {name: _filled(each) for name, each in value.items()}
    return {name: each for name, each in members.items() if each not in ({}, [])}


def _is_toml(path: Path) -> bool:
    return path.suffix == ".toml"


def _text(path: Path, data: bytes | None) -> str:
    text = (data or b"").decode("utf-8-sig")
    return text if text.strip() or _is_toml(path) else "{}\n"
