"""Changes one entry of a TOML document, leaving the rest and its comments in place."""

import re
import tomllib
from typing import Any

import tomlkit


def loads(text: str, lenient: bool) -> Any:
    return tomllib.loads(text)


def put(text: str, path: list[str], value: Any) -> str:
    document = tomlkit.parse(text)
    holder: Any = document
    while len(path) > 1 and path[0] in holder:
        holder, path = holder[path[0]], path[1:]
    for name in reversed(path[1:]):
        value = {name: value}
    holder[path[0]] = value
    return _dumps(document, text)


def remove(text: str, path: list[str]) -> str:
    document = tomlkit.parse(text)
    holder: Any = document
    for name in path[:-1]:
        holder = holder[name]
    # Comments up to the next table count as this one's, but they are the user's.
    notes = re.findall(r"^[ \t]*#.*\n?", holder[path[-1]].as_string(), re.M)
    del holder[path[-1]]
    changed = _dumps(document, text)
    if not notes:
        return changed
    same = next(
        (n for n, (a, b) in enumerate(zip(text, changed, strict=False)) if a != b), len(changed)
    )
    cut = changed.rfind("\n", 0, same) + 1
    return changed[:cut] + "".join(notes) + changed[cut:]


def _dumps(document: tomlkit.TOMLDocument, original: str) -> str:
    text = tomlkit.dumps(document)
    windows = "\r\n" in original and not re.search(r"(?<!\r)\n", original)
    return re.sub(r"(?<!\r)\n", "\r\n", text) if windows else text
