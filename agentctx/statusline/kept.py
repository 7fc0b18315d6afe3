"""Keeps each session's figures, with the stamps of the files that they rest on."""

import marshal
import os
import zlib

from agentctx.client import address
from agentctx.core import stamps
from agentctx.core.light_tuple import NamedTuple

TYPE_CHECKING = False  # Importing typing would take a quarter as long as Python's own start.
if TYPE_CHECKING:
    from typing import Any

    from agentctx.api.statusline import StatusLine

QUARTER_HOUR = 900  # Seconds. Every zone's day, and every price, begins on one.
SESSIONS = 8  # That may be open at once.


class Kept(NamedTuple):
    figures: "StatusLine" = {}
    reading: int = 0  # The mark of the reading that the store has already.
    files: "dict[bytes, stamps.Stamp]" = {}
    # The rest is what adding replies takes. Without `ends`, none can be added.
    ends: "dict[bytes, tuple[int, int]]" = {}  # How far a transcript was read, and its seal.
    # The fields of each recent `Reply`, by its key. None is one that cannot be gone on with.
    replies: "dict[int, tuple[Any, ...] | None]" = {}
    rates: "dict[str, list[tuple[int, tuple[int, ...]]]]" = {}  # Each model's `Schedule`.
    points: "dict[str, float]" = {}  # For a dollar of each model, in the five-hour window.
    may_learn: bool = False  # Claude Code's own totals could change a price.


def path(home: str) -> str:
    return f"{address.run_folder(home)}/last-status"


def occasion(asked: object, now: float) -> int:
    """Return a number for the question, the environment, and this quarter hour."""
    parts = asked, sorted(os.environb.items()), stamps.of(".") and os.stat(".").st_ino
    return zlib.crc32(ascii((parts, now // QUARTER_HOUR)).encode())


def load(home: str) -> tuple[str, dict[int, bytes]]:
    """Return the store's path and what is kept for each occasion; none if the store has changed."""
    try:
        with open(path(home), "rb") as file:
            store, store_stamps, packed = marshal.loads(file.read())
    except (OSError, EOFError, ValueError, TypeError):
        return "", {}
    return (store, packed) if stamps.of_database(store) == store_stamps else ("", {})


def unpacked(packed: bytes) -> Kept:
    return Kept(*marshal.loads(packed))


def save(home: str, store: str, others: dict[int, bytes], occasion: int, kept: Kept) -> None:
    """Keep the figures beside the others. The store must be closed, since closing writes to it."""
    packed = [each for each in others.items() if each[0] != occasion]
    packed.append((occasion, marshal.dumps(tuple(kept))))  # type: ignore[arg-type]
    os.makedirs(address.run_folder(home), 0o700, exist_ok=True)
    with open(draft := f"{path(home)}.{os.getpid()}", "wb") as file:
        marshal.dump((store, stamps.of_database(store), dict(packed[-SESSIONS:])), file)
    os.replace(draft, path(home))
