"""The one way to change a settings file. Comments, layout, encoding and links survive it."""

import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentctx.core import locks
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import make_private
from agentctx.core.text_files import edited

Changes = dict[tuple[str, ...], Any]  # None removes a key.


def edit(file: Path, change: Callable[[str], str]) -> None:
    """Change the user's file under a lock. A repository's file goes through its workspace."""
    make_private(file.parent)
    with locks.holding(file.parent):
        data = file.read_bytes() if file.exists() else b""
        if (new := edited(file, data, lambda text, _: change(text))) != data:
            write_atomically(file, new, mode=0o600)


def save(file: Path, changes: Changes) -> None:
    edit(file, lambda text: changed(text, changes))


def changed(text: str, changes: Changes) -> str:
    text = text if "\n" in text else text.replace("\r", "\n")  # TOML has no lone CR; we read it.
    for key, value in changes.items():
        text = _with(text, key, value)
    return text


def _with(text: str, key: tuple[str, ...], value: Any) -> str:
    """Return the text with one key changed, and verified: tomlkit may move other keys."""
    from tomlkit.exceptions import TOMLKitError

    from agentctx.connect import toml_text

    def held(document: Any) -> dict[tuple[str, ...], str]:
        return {name: repr(each) for name, each in leaves(document).items()}

    before = tomllib.loads(text)
    if value is None and at(before, key) is None:
        return text
    wanted = {name: each for name, each in held(before).items() if name[: len(key)] != key}
    wanted |= {} if value is None else {key: repr(value)}
    with suppress(TOMLKitError, ValueError, TypeError):
        path = list(key)
        new = toml_text.remove(text, path) if value is None else toml_text.put(text, path, value)
        if held(tomllib.loads(new)) == wanted:
            return new
    raise AgentctxError(
        "Nothing was changed: the settings file's layout does not allow that edit. Make it by hand."
    )


def leaves(value: Any, key: tuple[str, ...] = ()) -> Changes:
    if not isinstance(value, dict):
        return {key: value}
    return {k: v for name in value for k, v in leaves(value[name], (*key, name)).items()}


def at(document: Any, key: tuple[str, ...]) -> Any:
    """Return the value at the key, or None if it is not there."""
    for name in key:
        document = document.get(name) if isinstance(document, dict) else None
    return document
