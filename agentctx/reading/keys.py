"""Outlines of JSON, YAML and TOML, by key. They are scanned, so a broken file still has one."""

import re
from collections.abc import Iterator

from agentctx.reading.sections import Heading, nested
from agentctx.reading.structure import Definition, Kind

DEEPEST = 6

_JSON = re.compile(r'"((?>[^"\\]|\\.)*+)"(\s*:)?|//.*|[][{},]')
_YAML_KEY = re.compile(
    r"""( *)(- +)?(?:("[^"]*"|'[^']*'|[^\s#'"{\[-][^#:]{0,200}):(?: +(.*)|$))?"""
)
_TOML_TABLE = re.compile(r"\s*\[\[?([^\[\]=,]{1,200})\]\]?\s*(?:#.*)?")
_TOML_KEY = re.compile(r"""([\w"'.-][\w"'. -]{0,200}?)\s*=""")


def keys(lines: list[str], format: str) -> list[Definition]:
    """Return the keys under full names, as "services.web.ports". A list's items are numbered."""
    if format == "json":
        found = _json(lines)
    else:
        found = nested(list(_yaml(lines) if format == "yaml" else _toml(lines)), lines)
    named: list[Definition] = []
    for each in found:
        name = f"{named[each.parent].name}.{each.name}" if each.parent >= 0 else each.name
        kind: Kind = "constant" if each.end == each.line else "type"
        named.append(
            Definition(name, kind, each.start, each.line, each.line, each.end, each.parent)
        )
    return named


def _json(lines: list[str]) -> list[Definition]:
    rows: list[tuple[str, int, int]] = []  # Name, first line, parent.
    ends: dict[int, int] = {}
    containers: list[list[int]] = []  # The row of each that is open, or -1, and its item's number.
    key: tuple[str, int] | None = None
    for number, line in enumerate(lines, 1):
        for token in _JSON.finditer(line):
            above = next((row for row, _ in reversed(containers[:DEEPEST]) if row >= 0), -1)
            if token[2]:
                key = token[1][:120], number
                if 0 < len(containers) < 3 and not line[token.end() :].lstrip().startswith(
                    ("{", "[")
                ):
                    rows.append((*key, above))
            elif token[0] in "{[":
                listed = 0 < len(containers) <= DEEPEST
                if listed:
                    rows.append((*(key or (str(containers[-1][1]), number)), above))
                containers.append([len(rows) - 1 if listed else -1, 0])
                key = None
            elif token[0] in "]}" and containers:
                ends[containers.pop()[0]], key = number, None
            elif token[0] == "," and containers:
                containers[-1][1] += 1
                key = None
    ends |= {row: len(lines) for row, _ in containers}
    return [
        Definition(name, "type", start, start, start, ends.get(index, start), parent)
        for index, (name, start, parent) in enumerate(rows)
    ]


def _yaml(lines: list[str]) -> Iterator[Heading]:
    literal, items = None, dict[int, int]()
    for number, line in enumerate(lines, 1):
        found = _YAML_KEY.match(line)
        assert found
        depth, dash, name, value = len(found[1]), found[2] or "", found[3], found[4] or ""
        if not (dash or name) or (literal is not None and depth > literal):
            continue
        # A list may be indented no deeper than its key.
        items = {level: count for level, count in items.items() if level < depth + bool(dash)}
        if dash:
            items[depth] = items.get(depth, -1) + 1
            yield number, number, 2 * depth + 1, str(items[depth])
        if name:
            yield number, number, 2 * (depth + len(dash)), name.strip("\"' ")
        literal = depth + len(dash) if value[:1] in ("|", ">") else None


def _toml(lines: list[str]) -> Iterator[Heading]:
    level, quoted = 0, False
    for number, line in enumerate(lines, 1):
        if quoted:
            pass
        elif table := _TOML_TABLE.fullmatch(line):
            level = 1
            yield number, number, 0, table[1].strip()
        elif key := _TOML_KEY.match(line):
            yield number, number, level, key[1].strip("\"'")
        quoted ^= (line.count('"""') + line.count("'''")) % 2 == 1
