"""Tells what a person typed from what the agent added, in a message of the user's role.

Each agent has one `classify`, which both of its readers use, so that they agree on what a prompt
is. The conversation keeps the pieces, and the events only their sizes.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from agentctx.core.conversation import Kind
from agentctx.core.events import ItemKind

Piece = tuple[Kind, str]
Sized = tuple[ItemKind, int, str]  # An item's kind, size and label.
# Returns the kind and label of a piece's item, or None where the usual ones will do.
Describe = Callable[[Kind, str], tuple[ItemKind, str] | None]

MOST_ELEMENTS = 200  # At each end of a text. Taking one off copies the rest.
_OPENING = re.compile(r"\s*<([\w-]+)(?: [^<>\n]*)?>")
_CLOSING = re.compile(r"</([\w-]+)>\Z")


def sizes(text: str, pieces: Iterable[Piece], describe: Describe = lambda *_: None) -> list[Sized]:
    """Return the items that a text's pieces make. Markup counts with the largest item."""
    found: Counter[tuple[ItemKind, str]] = Counter()
    for kind, piece in pieces:
        if piece.strip():
            found[describe(kind, piece) or _described(kind, piece, text)] += len(piece)
    for largest, _ in found.most_common(1):
        found[largest] += len(text) - found.total()
    return [(kind, size, label) for (kind, label), size in found.items() if size > 0]


def _described(kind: Kind, piece: str, text: str) -> tuple[ItemKind, str]:
    if kind in ("typed", "approval"):
        is_command = piece[0] in "/!" and not text.startswith(piece)  # The agent has wrapped it.
        return "prompt", "command" if is_command else ""
    if kind == "summary" or kind == "instructions":
        return kind, ""
    return "injected", tag_of(piece)


def tag_of(text: str) -> str:
    """Return the name of the element that a text begins with, or an empty string."""
    return found[1][:40] if (found := _OPENING.match(text)) else ""


def peel(text: str, tags: dict[str, Kind]) -> Iterator[Piece]:
    """Yield the agent's elements at either end of a text, and what a person typed between them.

    A tag within a sentence, or one that is never closed, is the person's own.
    """
    whole, after = text, list[Piece]()
    for _ in range(MOST_ELEMENTS):
        found = _OPENING.match(text)
        if not (found and found[1] in tags and (end := _end_of(text, found[1], found.end()))):
            break
        yield tags[found[1]], text[:end].strip()
        text = text[end:].lstrip("\r\n")
    for _ in range(MOST_ELEMENTS):
        found = _CLOSING.search(text.rstrip()[-60:])
        if not (found and found[1] in tags and (start := text.rfind(f"\n<{found[1]}>")) >= 0):
            break
        after.append((tags[found[1]], text[start:].strip()))
        text = text[:start].rstrip("\r\n")
    if text.strip() or text is whole:
        yield "typed", text
    yield from reversed(after)


def inside(tag: str, text: str) -> str:
    """Return the content of an element, which may itself mention the tag."""
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def _end_of(text: str, tag: str, start: int) -> int:
    """Return where an element ends, or 0. Its content can hold the same tags, paired or not."""
    depth, end = 1, 0
    for found in re.compile(f"<(/?){tag}>").finditer(text, start):
        depth += -1 if found[1] else 1
        end = found.end() if found[1] else end
        if depth <= 0 and found[1] and _ends_element(text, found):
            break
    return end


def _ends_element(text: str, closing: re.Match[str]) -> bool:
    after = text[closing.end() : closing.end() + 1]
    return after in ("", "\r", "\n", "<") or text[closing.start() - 1] == "\n"
