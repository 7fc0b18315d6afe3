"""Changes one member of a JSON document, leaving every other character, and comments, in place."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

_TOKEN = re.compile(
    r'\s+|//[^\r\n]*|/\*.*?\*/|("(?>[^"\\]|\\.)*+"|[{}\[\],:]|[^\s{}\[\],:"/]+|.)', re.S
)


@dataclass
class _Member:
    start: int  # Of its name.
    value: "_Value"
    comma: int | None = None


@dataclass
class _Value:
    start: int
    end: int
    members: dict[str | int, _Member] = field(default_factory=dict)  # A list's, by position.
    last_comma: int | None = None


def loads(text: str, lenient: bool) -> Any:
    """Parse JSON. With `lenient`, comments and trailing commas are allowed."""
    if lenient:
        kept = list(re.sub(r"[^\n]", " ", text))  # Blanks keep the line numbers of any error.
        tokens = _tokens(text)
        texts = ["", *(token[0] for token in tokens), ""]
        for before, token, after in zip(texts, tokens, texts[2:], strict=False):
            if token[0] != "," or after not in ("}", "]") or before in ("{", "["):
                kept[token.start() : token.end()] = token[0]
        text = "".join(kept)
    return json.loads(text)


def put(text: str, path: Sequence[str | int], value: Any) -> str:
    """Set the member at the path, adding any objects that lead to it."""
    return _put(text, path, value, _with_first)


def put_last(text: str, path: Sequence[str | int], value: Any) -> str:
    """Set the member as `put` does, but place a new one after the others."""
    return _put(text, path, value, _with_last)


def _put(
    text: str, path: Sequence[str | int], value: Any, add: Callable[[str, _Value, Any], str]
) -> str:
    holder = _parse(_tokens(text)[::-1])
    while path and path[0] in holder.members:
        holder, path = holder.members[path[0]].value, path[1:]
    if not path:
        return text[: holder.start] + json.dumps(value, ensure_ascii=False) + text[holder.end :]
    for name in reversed(path):
        value = {name: value}
    return add(text, holder, value)


def prepend(text: str, path: Sequence[str | int], item: Any) -> str:
    """Add an item to the start of the list at the path."""
    return _with_first(text, _at(text, path), [item])


def append(text: str, path: Sequence[str | int], item: Any) -> str:
    """Add an item to the end of the list at the path, which may not exist yet."""
    try:
        holder = _at(text, path)
    except KeyError:
        return put_last(text, path, [item])
    return _with_last(text, holder, [item])


def _margin(text: str, holder: _Value) -> str:
    """Return a line break, with the indentation of the line in which the holder begins."""
    line = text[text.rfind("\n", 0, holder.start) + 1 : holder.start]
    return ("\r\n" if "\r\n" in text else "\n") + line[: len(line) - len(line.lstrip(" \t"))]


def _laid_out(text: str, holder: _Value, value: Any) -> tuple[str, str]:
    """Return the holder's margin, and the one member of `value`, indented like the rest."""
    unit = found[1] if (found := re.search(r'^([ \t]+)"', text, re.M)) else "  "
    margin = _margin(text, holder)
    lines = json.dumps(value, indent=unit, ensure_ascii=False).split("\n")[1:-1]
    return margin, margin + margin.join(lines)


def _with_last(text: str, holder: _Value, value: Any) -> str:
    if not holder.members:
        return _with_first(text, holder, value)
    # The comma follows the last member at once, and the new one follows that member's comment.
    end, member = len(text[: holder.end - 1].rstrip()), _laid_out(text, holder, value)[1]
    last = max(holder.members.values(), key=lambda each: each.start)
    if last.comma is not None:
        return text[:end] + member + "," + text[end:]
    return text[: last.value.end] + "," + text[last.value.end : end] + member + text[end:]


def _with_first(text: str, holder: _Value, value: Any) -> str:
    margin, member = _laid_out(text, holder, value)
    # It goes first, so that no comma has to be put between a member and its comment.
    inside = text[holder.start + 1 : holder.end - 1]
    ending = "," if holder.members else "" if "\n" in inside else margin
    return text[: holder.start + 1] + member + ending + text[holder.start + 1 :]


def remove(text: str, path: Sequence[str | int]) -> str:
    """Remove the member at the path, with any earlier one of its name, which would come back."""
    text = _without(text, _at(text, path[:-1]), name := path[-1])
    again = isinstance(name, str) and name in _at(text, path[:-1]).members
    return remove(text, path) if again else text


def _without(text: str, holder: _Value, name: str | int) -> str:
    member = holder.members[name]
    before = text[: member.start]
    if "//" not in before.rstrip().rpartition("\n")[2]:  # Else the newline ends a comment.
        before = before.rstrip()
    if member.comma is not None:
        return before + text[member.value.end : member.comma] + text[member.comma + 1 :]
    if comma := holder.last_comma:
        before = before[:comma] + before[comma + 1 :]
    after = text[member.value.end :]
    if len(before) == holder.start + 1 and text[member.value.end : holder.end].count("\n") == 1:
        after = after.removeprefix(_margin(text, holder))  # It is empty, so it closes at once.
    return before + after


def _at(text: str, path: Sequence[str | int]) -> _Value:
    value = _parse(_tokens(text)[::-1])
    for name in path:
        value = value.members[name].value
    return value


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if token[1]]


def _parse(stack: list[re.Match[str]]) -> _Value:
    """Take one value off a stack of tokens that are known to be valid."""
    first = stack.pop()
    value = _Value(first.start(), first.end())
    if first[0] not in ("{", "["):
        return value
    while stack[-1][0] not in ("}", "]"):
        start, name = stack[-1].start(), len(value.members)
        if first[0] == "{":
            name = json.loads(stack.pop()[0])
            stack.pop()
        member = _Member(start, _parse(stack))
        member.comma = stack.pop().start() if stack[-1][0] == "," else None
        value.members[name], value.last_comma = member, member.comma or value.last_comma
    value.end = stack.pop().end()
    return value
