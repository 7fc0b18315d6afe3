"""One setting in a project's personal Claude Code settings, with every other byte left alone."""

import json
from pathlib import Path
from typing import Any

from agentctx.connect import json_text
from agentctx.connect.user_files import UNSAFE, encoded, read, refusal, write
from agentctx.core.confinement import confined
from agentctx.core.git import ignoring
from agentctx.remedies.offer import Backup, Setting

# Claude Code applies it in the repository's subfolders and worktrees too.
NAME = ".claude/settings.local.json"
_ABSENT = object()


def place(project: str) -> Path:
    return confined(Path(project).resolve(), NAME)


def value(path: Path, data: bytes | None, names: list[str], default: Any = None) -> Any:
    try:
        found = json.loads(_text(data))
    except (ValueError, RecursionError) as error:
        raise refusal(path, f"does not parse ({error})") from error
    for name in names:
        if not isinstance(found, dict):
            raise refusal(path, f"has no table that could hold `{name}`")
        if name not in found:
            return default
        found = found[name]
    return found


def holds(path: Path, data: bytes | None, setting: Setting) -> bool:
    found = value(path, data, setting.path, [])
    if setting.listed and not isinstance(found, list):
        raise refusal(path, f"has no list under `{'.'.join(setting.path)}`")
    return bool(setting.value in found if setting.listed else found == setting.value)


def planned(path: Path, setting: Setting) -> Backup:
    before = read(path)
    if holds(path, before, setting):
        raise refusal(path, "has that setting already", "Nothing needs doing.")
    text = _text(before)
    if not setting.listed:
        text = json_text.put(text, setting.path, setting.value)
    elif value(path, before, setting.path) is None:
        text = json_text.put(text, setting.path, [setting.value])
    else:
        text = json_text.prepend(text, setting.path, setting.value)
    after = encoded(text, before)
    if not holds(path, after, setting):
        raise refusal(path, UNSAFE)
    return Backup(str(path), before, after, not path.parent.exists())


def save(backup: Backup) -> None:
    """The settings are personal, so git ignores a file that is made for them."""
    path = Path(backup.path)
    with ignoring.excluding([path] if backup.before is None else []):
        write(path, backup.after)


def reverted(backup: Backup, now: bytes | None, setting: Setting) -> bytes | None:
    """The backup if the file is as we left it, and otherwise the file less our setting."""
    path = Path(backup.path)
    if now == backup.after:
        return backup.before
    old, found = (value(path, data, setting.path, _ABSENT) for data in (backup.before, now))
    if not holds(path, now, setting):
        if setting.listed or found in (old, _ABSENT):
            return now
        why = f"has had `{'.'.join(setting.path)}` changed since the fix"
        raise refusal(path, why, "Keep your value, or remove it by hand and undo again.")
    text = _text(now)
    if setting.listed:
        text = json_text.remove(text, [*setting.path, found.index(setting.value)])
    elif old is _ABSENT:
        text = json_text.remove(text, setting.path)
    else:
        text = json_text.put(text, setting.path, old)
    for depth in range(len(setting.path), 0, -1):  # What was added only to hold it goes too.
        names = setting.path[:depth]
        empty = value(path, encoded(text, now), names) in ([], {})
        if empty and value(path, backup.before, names, _ABSENT) is _ABSENT:
            text = json_text.remove(text, names)
    return encoded(text, now)


def difference(path: Path, setting: Setting, old: bytes | None, new: bytes | None) -> list[str]:
    """Only the setting is shown: the lines around it may hold secrets."""
    sides = [value(path, data, setting.path, _ABSENT) for data in (old, new)]
    if setting.listed:
        sides = [setting.value if holds(path, data, setting) else _ABSENT for data in (old, new)]
    label = ".".join(setting.path) + ("[]" if setting.listed else "")
    return [
        f"{sign} {label}: {json.dumps(side, ensure_ascii=False)}"
        for sign, side in zip("-+", sides, strict=True)
        if side is not _ABSENT and sides[0] != sides[1]
    ]


def _text(data: bytes | None) -> str:
    text = (data or b"").decode("utf-8-sig")
    return text if text.strip() else "{}\n"
