"""Changes one entry of a TOML document, leaving the rest and its comments in place."""

import re
import tomllib
from difflib import SequenceMatcher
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
    del holder[path[-1]]
    # tomlkit takes the comments up to the next table with it, but they are the user's.
    old, new = text.splitlines(True), _dumps(document, text).splitlines(True)
    kept = []
    for change, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if change != "equal":
            notes = [line for line in old[start:end] if line.lstrip().startswith("#")]
            kept += [line for line in notes if line not in new]
        kept += new[first:last]
    return "".join(kept)


def _dumps(document: tomlkit.TOMLDocument, original: str) -> str:
    text = tomlkit.dumps(document)
    windows = "\r\n" in original and not re.search(r"(?<!\r)\n", original)
    return re.sub(r"(?<!\r)\n", "\r\n", text) if windows else text
