"""A place in a file as tools print it, such as `lid.go:296:5`, and the files that it may mean."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from agentctx.reading import kinds

_PLACE = re.compile(
    r"(?P<path>.+?)(?:(?::L?|#L)(?P<line>[0-9]{1,9})(?:-L?(?P<last>[0-9]{1,9})|:[0-9]+)?:?"
    r"|\((?P<row>[0-9]{1,9})(?:, ?[0-9]+)?\)|::(?P<name>[\w:]+)(?:\[.*\])?)"
)


class Place(NamedTuple):
    path: str
    line: int = 0  # One line, which is wanted with what is around it.
    lines: str = ""  # A range, which is wanted as it is.
    name: str = ""  # Of a definition, as in a test's id.


def parse(text: str) -> Place:
    if not (found := _PLACE.fullmatch(text.strip())):
        return Place(text)
    if found["last"]:
        return Place(found["path"], lines=f"{found['line']}-{found['last']}")
    line = int(found["line"] or found["row"] or 0)
    return Place(found["path"], line, name=(found["name"] or "").replace("::", "."))


def ending_in(name: str, paths: Iterable[str]) -> list[str]:
    """Return the paths whose last parts are the name: source first, then the least deep."""
    ending = "/" + name.removeprefix("./")

    def order(path: str) -> tuple[bool, int, str]:
        return kinds.role_of(path, kinds.format_of(path)) != "source", path.count("/"), path

    return sorted((path for path in paths if f"/{path}".endswith(ending)), key=order)
