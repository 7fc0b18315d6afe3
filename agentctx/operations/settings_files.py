"""The one way to change a settings file. Comments, layout, encoding and links survive it."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agentctx.core import locks
from agentctx.core.decoding import form_of
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import make_private

Changes = dict[tuple[str, ...], Any]  # None removes a key.


def edit(file: Path, change: Callable[[str], str]) -> None:
    """For the user's file. A repository's goes through its workspace."""
    make_private(file.parent)
    with locks.holding(file.parent):
        data = file.read_bytes() if file.exists() else b""
        form = form_of(data)
        old = form.decode(data)
        if (new := change(old)) != old:
            write_atomically(file, form.encode(new), mode=0o600)


def save(file: Path, changes: Changes) -> None:
    edit(file, lambda text: changed(text, changes))


def changed(text: str, changes: Changes) -> str:
    from tomlkit.exceptions import TOMLKitError

    from agentctx.connect import toml_text

    text = text if "\n" in text else text.replace("\r", "\n")  # TOML has no lone CR; we read it.
    try:
        for key, value in changes.items():
            if value is not None:
                text = toml_text.put(text, list(key), value)
            elif at(tomllib.loads(text), key) is not None:
                text = toml_text.remove(text, list(key))
        document = tomllib.loads(text)
        if all(repr(at(document, key)) == repr(value) for key, value in changes.items()):
            return text
    except (TOMLKitError, ValueError, TypeError):
        pass
    raise AgentctxError(
        "Nothing was changed: the settings file's layout does not allow that edit. Make it by hand."
    )


def at(document: Any, key: tuple[str, ...]) -> Any:
    """None if it is not there."""
    for name in key:
        document = document.get(name) if isinstance(document, dict) else None
    return document
