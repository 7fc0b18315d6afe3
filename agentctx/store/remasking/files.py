"""Masks the files beside the store that quote commands: alerts, digests and records of fixes."""

import html
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from agentctx.core import locks
from agentctx.core.files import write_atomically
from agentctx.core.folders import Folders
from agentctx.core.masking import MASK, secret_spans, shapes
from agentctx.core.masking.commands import abridged_again
from agentctx.store import alerts

# Each splits a document into pieces that a reader sees as one character, or not at all.
_MARKDOWN = re.compile(r"\\[^\w\s]|\\_|.", re.S)
_HTML = re.compile(r"<(script|style)>.*?</\1>|<[^<>]*>|&#?\w{1,10};|.", re.S)
_LONE_RUN = re.compile(r"(?<![\w/.-])[A-Za-z0-9]{12,}(?![\w/])")


def rewrite(folders: Folders) -> None:
    """Mask each file. One that cannot be read or written does not stop the others."""
    if folders.alerts.exists():
        with suppress(OSError), alerts.changing(folders) as state:
            for alert in (each.alert for each in state.raised if each.alert.kind == "loop"):
                alert.line = re.sub("(?<=^`).*(?=` )", lambda m: abridged_again(m[0]), alert.line)
    with suppress(OSError):
        folders.report.unlink()  # It is made again whenever it is opened.
    for path in folders.digests.glob("*.md"):
        _edit(path, _masked_markdown)
    for path in folders.digests.glob("*.html"):
        _edit(path, _masked_html)
    for path in (fixes := folders.data / "fixes").glob("*.json"):
        with locks.holding(fixes):
            _edit(path, _masked_fix)


def _edit(path: Path, change: Callable[[str], str]) -> None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        write_atomically(path, change(path.read_bytes().decode()).encode())


def _masked_markdown(text: str) -> str:
    pieces = _MARKDOWN.findall(text)
    return _masked(pieces, "".join(piece[-1] for piece in pieces), r"\*\*\*")


def _masked_html(text: str) -> str:
    pieces = [found[0] for found in _HTML.finditer(text)]
    seen = ("\n" if piece[0] == "<" else html.unescape(piece)[0] for piece in pieces)
    return _masked(pieces, "".join(seen), MASK)


def _masked_fix(text: str) -> str:
    """Mask a fix's evidence only. Its copy of the changed file must stay exact, for undo."""
    record = json.loads(text)
    evidence = record["offer"]["evidence"]
    record["offer"]["evidence"] = _masked(list(evidence), evidence, MASK)
    return text if record["offer"]["evidence"] == evidence else json.dumps(record)


def _masked(pieces: list[str], seen: str, mask: str) -> str:
    """Join the pieces without those of secrets. `seen` has one character for each piece."""
    hidden = {n for start, end in _spans(seen) for n in range(start, end) if seen[n] != "\n"}
    return "".join(
        piece if n not in hidden else "" if n - 1 in hidden else mask
        for n, piece in enumerate(pieces)
    )


def _spans(seen: str) -> Iterator[shapes.Span]:
    """Yield each secret, and each lone random word: a quote may have cut off the key's name."""
    yield from secret_spans(seen)
    yield from (found.span() for found in _LONE_RUN.finditer(seen) if shapes.is_random(found[0]))
