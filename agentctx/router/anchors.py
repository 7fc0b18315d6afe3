"""Finds the exact values that must survive when the rest of a text is summarised away."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from agentctx.router import anchor_patterns as patterns

LONGEST = 1000  # Characters of a word that decide its kind. The word is still taken whole.

_Span = tuple[int, int, str]


class Anchor(NamedTuple):
    start: int
    end: int
    kind: str
    value: str


def find(text: str) -> list[Anchor]:
    """Return a text's exact values as they are written there, in order and not overlapping."""
    merged: list[_Span] = []
    for start, end, kind in sorted(_spans(_unescaped(text)), key=itemgetter(0)):
        # Joining two that overlap takes a little too much; choosing one would cut the other.
        if merged and start < merged[-1][1]:
            first, last, earlier = merged[-1]
            merged[-1] = first, max(last, end), earlier
        else:
            merged.append((start, end, kind))
    return [Anchor(start, end, kind, text[start:end]) for start, end, kind in merged]


def _unescaped(text: str) -> str:
    """Return the text with stand-ins for its escapes, of equal length so that positions hold."""
    if "\x1b" in text:
        text = patterns.COLOUR.sub(lambda found: "\n" * len(found[0]), text)
    if not text.isascii():
        text = patterns.MAYBE_MARK.sub(lambda found: _letter_for_mark(found[0]), text)
    return patterns.ESCAPE.sub(_stand_in, text)


def _letter_for_mark(character: str) -> str:
    joins = unicodedata.category(character)[0] == "M" or character in "\u200c\u200d"
    return "\N{LATIN LETTER ALVEOLAR CLICK}" if joins else character  # A letter without case.


def _stand_in(found: re.Match[str]) -> str:
    written = found[0]
    if found["windows"]:
        if written.startswith("\\\\"):
            written = patterns.CODE_POINT.sub(
                lambda part: "//" if part[0] == "\\\\" else "x" * 6, written
            )
        return written.replace("\\", "/")
    if found["code"]:
        code = int(found["code"], 16)
        return ("x" if 0xD800 <= code <= 0xDFFF else _letter_for_mark(chr(code))) * 6
    if written == "\\/":
        return "//"
    return '""' if written == '\\"' else "\n" * len(written)


def _spans(text: str) -> Iterator[_Span]:
    spaced = 0  # Where a path with a space in it was last seen to go on.
    for found in patterns.CANDIDATE.finditer(text):
        kind = found.lastgroup
        if kind is None:
            continue
        start, end = found.span(kind)
        if kind != "word":
            if kind == "flag":
                end = found.end("argument")
            elif found["setting"]:
                end = found.end("setting")
            yield start, start + len(text[start:end].rstrip(".,;:!?")), kind
            continue

        if text[start].isdigit() and (marked := _marked_number(text, start)):
            yield marked
        word = _whole_word(text, start, end)
        end = start + len(word)
        kind = _kind(word[:LONGEST]) or ("relative_path" if start < spaced else "")
        if kind == "file_name" and _is_code(text, start, end, word):
            continue
        if kind == "test_id" and "." not in word and "::" in word and "::test" not in word:
            kind = "" if patterns.USED.match(text, end) else kind
        if word.startswith(("/*", "//*")) and text.endswith("**", 0, start) and kind:
            yield start - 2, end, kind
        if "/" in word and (further := _past_spaces(text, start, end, word, kind)):
            spaced = further
            yield start, further, kind or "relative_path"
        elif kind:
            tail = patterns.TAILS[kind].match(text, end) if kind in patterns.TAILS else None
            yield start, tail.end() if tail else end, kind
        elif not word.islower() or word[0].isdigit() or "_" in word:
            yield from _partial_values(text, start, end)


def _whole_word(text: str, start: int, end: int) -> str:
    """Return the word, with what "$", "&", "*" and the like join to it if that makes a path."""
    word = text[start:end]
    more = patterns.JOINED.match(text, end)
    if more and not (more[0][0] in "'&," and patterns.FINISHED.search(word[-12:])):
        joined = (word + more[0]).rstrip(".:")
        if _kind(joined[:LONGEST]) in patterns.PATHS:
            return joined
    return word.rstrip(".:")


def _marked_number(text: str, start: int) -> _Span | None:
    """Return a number with the sign that it belongs to: "!482", "^18.2" or "click>=8,<9"."""
    if request := patterns.MERGE_REQUEST.match(text, start):
        return start - 1, request.end(), "ticket"
    versions = patterns.RANGE.match(text, start)
    if versions and (before := patterns.REQUIREMENT.search(text, max(start - 100, 0), start)):
        return before.start(), start + len(versions[0].rstrip(".")), "version"
    return None


@lru_cache(maxsize=8192)  # Words repeat, and telling their kind is the slow step.
def _kind(word: str) -> str:
    known = patterns.KIND.match(word)
    return (known.lastgroup or "") if known else ""


def _is_code(text: str, start: int, end: int, word: str) -> bool:
    """Return whether "reply.json" is a call, or ".rows.db" the rest of a chain, and no file."""
    called = text.startswith("(", end) and not patterns.TAILS["file_name"].match(text, end)
    return called or (word[0] == "." and text[start - 1 : start] in (")", "]"))


def _past_spaces(text: str, start: int, end: int, word: str, kind: str) -> int:
    """Return where a path that goes on after a space ends, or 0 if it does not go on."""
    if not text.startswith(" ", end) or patterns.FINISHED.search(word[-12:]):
        return 0
    if kind in patterns.PATHS:
        quoted = start and text[start - 1] in "\"'`" and patterns.QUOTED.match(text, end)
        more = quoted or patterns.SPACED.match(text, end)
        return more.end() if more else 0
    # "notes/My" is no path by itself, but neither is "and/or": the capital tells them apart.
    if word.rpartition("/")[2].istitle() and (more := patterns.SPACED.match(text, end)):
        return more.end() if "/" in more[0] or "." in more[0] else 0
    return 0


def _partial_values(text: str, start: int, end: int) -> Iterator[_Span]:
    """Yield the values in or around a word that is not a value by itself."""
    bracket = text.rfind("[", max(start - 3, 0), start)
    if bracket >= 0 and (address := patterns.IPV6.match(text, bracket)):
        yield bracket, address.end(), "host_port"
    elif not text[start].isdigit():
        for part in patterns.PART.finditer(text, start, end):
            yield part.start(), part.end(), part.lastgroup or ""
    elif patterns.PINNED.match(text, start):
        yield start, end, "version"
    elif number := patterns.GROUPED.match(text, start):
        yield start, number.end(), "long_number"
