"""Readings of the limits that wait for the store, each in a file of its own beside it."""

import json
import os
import zlib
from contextlib import suppress

from agentctx.core.light_tuple import NamedTuple

LARGEST = 10**14  # Of a time or a context.


class Reading(NamedTuple):
    at: int = 0  # When the line was drawn.
    session: str = ""
    context: int = 0  # Its tokens in the last response, which tell how old the limits are.
    rate_limits: object = None  # As Claude Code sent them.


def mark(reading: Reading, totals: object) -> int:
    """Return a number that stays the same until the limits or the session's totals change."""
    return zlib.crc32(ascii((reading[1:], totals)).encode())


def leave(store: str, reading: Reading, mark: int) -> None:
    if not os.path.exists(path := f"{_folder(store)}/{mark:x}.json"):
        os.makedirs(_folder(store), 0o700, exist_ok=True)
        with open(draft := f"{path}.{os.getpid()}", "w") as file:
            json.dump(reading, file)
        os.replace(draft, path)


def waiting(store: str) -> list[tuple[str, Reading]]:
    """Return each reading with its file, the oldest first."""
    try:
        paths = [f"{_folder(store)}/{name}" for name in os.listdir(_folder(store))]
    except OSError:
        return []
    return sorted(((path, _read(path)) for path in paths), key=lambda each: each[1].at)


def _read(path: str) -> Reading:
    """Return the file's reading. One that is unfinished or damaged has no limits."""
    with suppress(OSError, ValueError, TypeError, RecursionError), open(path, "rb") as file:
        at, session, context, limits = json.load(file)
        if 0 < at < LARGEST and 0 <= context < LARGEST:
            return Reading(int(at), str(session), int(context), limits)
    return Reading()


def _folder(store: str) -> str:
    return f"{store}.readings"
