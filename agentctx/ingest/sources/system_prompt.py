"""Divides a system prompt that holds instruction files and a list of skills, as elements."""

import re
from collections.abc import Iterator

from agentctx.core.events import Item
from agentctx.ingest.sources.authorship import Piece

_SKILLS = "available_skills"
_SKILL = re.compile(r"\s*<name>([\w.:-]{1,80})</name>")
_PATH = re.compile(r'<\w+ path="([^"\n]{1,500})"')


def pieces(text: str, tag: str) -> Iterator[Piece]:
    """Yield the prompt's parts in order. `tag` names the element around an instruction file."""
    opening, start = re.compile(f"^<({tag}|{_SKILLS})[ >]", re.M), 0
    while found := opening.search(text, start):
        _, closing, rest = text[found.start() :].partition(f"</{found[1]}>")
        if not closing:
            break
        yield "system", text[start : found.start()]
        start = len(text) - len(rest)
        yield "instructions" if found[1] == tag else "injected", text[found.start() : start]
    yield "system", text[start:]


def items(text: str, tag: str, at: int) -> Iterator[Item]:
    """Yield an item for each instruction file, the skills and the rest, to be numbered."""
    rest = 0
    for kind, piece in pieces(text, tag):
        if kind == "system":
            rest += len(piece)
        elif kind == "instructions":
            found = _PATH.match(piece)
            yield Item(0, at, kind, len(piece), found[1] if found else "unnamed files")
        else:
            entries = ((_SKILL.match(each), len(each)) for each in piece.split("<skill>"))
            listed = {f"skill:{name[1]}": size for name, size in entries if name}
            yield Item(0, at, "skills", len(piece), listed=listed)
    if rest:
        yield Item(0, at, "system", rest)
