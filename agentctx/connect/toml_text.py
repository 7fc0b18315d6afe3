"""Changes one entry of a TOML document, leaving the rest and its comments in place."""

import re
import tomllib
from contextlib import suppress
from difflib import SequenceMatcher
from functools import reduce
from itertools import takewhile
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError


def loads(text: str, lenient: bool) -> Any:
    return tomllib.loads(text)


def put(text: str, path: list[str], value: Any) -> str:
    """Set the value at the path.

    tomlkit may put a new table above other keys, and so move them into it. A dotted key is tried
    then, but some layouts allow neither: the caller must read the result back.
    """
    wanted = tomllib.loads(text)
    for edit in (_in_place, _dotted):
        with suppress(TOMLKitError, ValueError, TypeError, AttributeError):
            holder = reduce(lambda table, name: table.setdefault(name, {}), path[:-1], wanted)
            holder[path[-1]] = value
            if tomllib.loads(edited := _with_line_ends(edit(text, path, value), text)) == wanted:
                return edited
    return _with_line_ends(_in_place(text, path, value), text)


def append(text: str, path: list[str], item: Any) -> str:
    """Add an item to the end of a list or an array of tables, which may not exist yet."""
    wanted = tomllib.loads(text)
    holder = reduce(lambda table, name: table.setdefault(name, {}), path[:-1], wanted)
    holder.setdefault(path[-1], []).append(item)
    with suppress(ValueError):  # A table at the end of the file moves nothing.
        if isinstance(item, dict):
            table = f"\n[[{tomlkit.key(path).as_string()}]]\n{_dotted('', [], item)}"
            if tomllib.loads(edited := _with_line_ends(text + table, text)) == wanted:
                return edited
    if len(holder[path[-1]]) == 1:
        return put(text, path, [item])
    document = tomlkit.parse(text)
    found: Any = reduce(lambda table, name: table[name], path, document)
    found.append(item)
    return _with_line_ends(document.as_string(), text)


def _dotted(text: str, path: list[str], value: Any) -> str:
    """Set the value by a dotted key above all tables, where it can move nothing."""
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


def remove_lines(text: str, path: list[Any]) -> str:
    """Remove a key, a table or an item of a list, by deleting its lines if it has its own.

    tomlkit, which does the rest, can lose or move the parts of a table that lie apart.
    """
    wanted = tomllib.loads(text)
    del reduce(getitem, path[:-1], wanted)[path[-1]]
    name, lines = next(n for n in reversed(path) if isinstance(n, str)), text.split("\n")
    for start in (n for n in reversed(range(len(lines))) if name in lines[n]):
        is_header = lines[start].lstrip().startswith("[")
        if isinstance(path[-1], int) and not is_header:
            continue  # The line would take the list itself with it.
        gone = _table_lines(lines, start) if is_header else {start}
        edited = "\n".join(line for n, line in enumerate(lines) if n not in gone)
        with suppress(ValueError, LookupError, TypeError):
            found = tomllib.loads(edited)
            if found == wanted or found == _without_empty(wanted, path[:-1], found):
                return edited
    return remove(text, path)


def _table_lines(lines: list[str], header: int) -> set[int]:
    """Return the line numbers of a table's header, its keys, and a blank line before it."""
    body = takewhile(lambda n: not lines[n].lstrip().startswith("["), range(header + 1, len(lines)))
    keys = {n for n in body if lines[n].strip()[:1] not in ("", "#")}
    return keys | {header} | ({header - 1} if header and not lines[header - 1].strip() else set())


def _without_empty(table: dict[str, Any], path: list[str], like: dict[str, Any]) -> dict[str, Any]:
    """Return the table less what is empty along the path, where `like` lacks it too."""
    if not path:
        return table
    inner = _without_empty(table[path[0]], path[1:], like.get(path[0], {}))
    rest = {name: value for name, value in table.items() if name != path[0]}
    return rest | {path[0]: inner} if inner or path[0] in like else rest


def _with_line_ends(text: str, original: str) -> str:
    windows = "\r\n" in original and not re.search(r"(?<!\r)\n", original)
    return re.sub(r"(?<!\r)\n", "\r\n", text) if windows else text
