"""Changes one entry of a TOML document, leaving the rest and its comments in place."""

import re
import tomllib
from contextlib import suppress
from difflib import SequenceMatcher
from functools import reduce
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError


def loads(text: str, lenient: bool) -> Any:
    return tomllib.loads(text)


def put(text: str, path: list[str], value: Any) -> str:
    """tomlkit may put a new table above other keys, and so move them into it. A dotted key is
    tried then, but some layouts allow neither: the caller must read the result back.
    """
    wanted = tomllib.loads(text)
    for edit in (_in_place, _dotted):
        with suppress(TOMLKitError, ValueError, TypeError, AttributeError):
            holder = reduce(lambda table, name: table.setdefault(name, {}), path[:-1], wanted)
            holder[path[-1]] = value
            if tomllib.loads(edited := _with_line_ends(edit(text, path, value), text)) == wanted:
                return edited
    return _with_line_ends(_in_place(text, path, value), text)


def _dotted(text: str, path: list[str], value: Any) -> str:
    """Above all tables, a dotted key can move nothing."""
    if isinstance(value, dict):
        return "".join(_dotted("", [*path, name], each) for name, each in value.items()) + text
    return f"{tomlkit.key(path).as_string()} = {tomlkit.item(value).as_string()}\n{text}"


def _in_place(text: str, path: list[str], value: Any) -> str:
    document = tomlkit.parse(text)
    holder: Any = document
    while len(path) > 1 and path[0] in holder:
        holder, path = holder[path[0]], path[1:]
    for name in reversed(path[1:]):
        value = {name: value}
    holder[path[0]] = value
    return document.as_string()


def remove(text: str, path: list[str]) -> str:
    document = tomlkit.parse(text)
    holder: Any = document
    for name in path[:-1]:
        holder = holder[name]
    del holder[path[-1]]
    # tomlkit takes the comments up to the next table with it, but they are the user's.
    old, new = text.splitlines(True), _with_line_ends(document.as_string(), text).splitlines(True)
    kept = []
    for change, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if change != "equal":
            notes = [line for line in old[start:end] if line.lstrip().startswith("#")]
            kept += [line for line in notes if line not in new]
        kept += new[first:last]
    return "".join(kept)


def _with_line_ends(text: str, original: str) -> str:
    windows = "\r\n" in original and not re.search(r"(?<!\r)\n", original)
    return re.sub(r"(?<!\r)\n", "\r\n", text) if windows else text
