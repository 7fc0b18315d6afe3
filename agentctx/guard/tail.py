"""Tells from the end of a transcript whether a fresh start is worth working out."""

import json
import os
import re
from contextlib import suppress
from datetime import datetime

from agentctx.core.light_tuple import NamedTuple
from agentctx.guard.notes import Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agentctx.core.agent_traits import GuardHooks

LARGE = 80_000  # Tokens. A fresh start soon has half as many again.
GROWTH = 1.5  # By which a context must grow before the guard speaks of it again.
LONG_PAUSE = 3_600_000  # Milliseconds. Every cache has expired by then.
WINDOWS = 1 << 16, 1 << 20, 1 << 24  # Bytes from the end in which to look for the last request.
_COMMIT = re.compile(rb"git\s+(?:-[Cc]\s+\S+\s+)*commit\b")


class Tail(NamedTuple):
    size: int = 0
    at: int = 0  # The time of the last request,
    context: int = 0  # its tokens,
    lifetime: int = 0  # and the shortest time for which they may be cached.
    mentions_commit: bool = False  # Since the last prompt. It may have failed, or be mere talk.


def read(path: str, hooks: "GuardHooks", offset: int) -> Tail:
    """Return what the transcript's end shows. `offset` is its size at the last prompt."""
    if not os.path.isfile(path):
        return Tail()
    with open(path, "rb") as file:
        tail = Tail(size := file.seek(0, os.SEEK_END))
        for window in WINDOWS:
            file.seek(max(0, size - window))
            if found := _last_request(file.read(window), hooks):
                tail = Tail(size, *found)
            if found or window >= size:
                break
        if tail.context < LARGE:
            return tail
        file.seek(max(offset if offset <= size else 0, size - WINDOWS[-1]))
        return tail._replace(mentions_commit=bool(_COMMIT.search(file.read(WINDOWS[-1]))))


def may_be_news(tail: Tail, note: Note, now: int) -> bool:
    """Return whether there may be an occasion that the user has not been told of.

    Someone who went on after being told is left alone until the context has grown by half or has
    been compacted, or until they return from a long pause.
    """
    if tail.context < LARGE or tail.at == note.told_of:
        return False
    if now - tail.at > LONG_PAUSE:
        return True
    is_known = note.told_context / GROWTH < tail.context < note.told_context * GROWTH
    return not is_known and (tail.mentions_commit or now - tail.at > tail.lifetime)


def _last_request(data: bytes, hooks: "GuardHooks") -> tuple[int, int, int] | None:
    """Return the last request's time, context and lifetime. Inside a text, quotes are escaped."""
    key, end = f'"{hooks.usage[-1]}"'.encode(), len(data)
    while (found := data.rfind(key, 0, end)) >= 0:
        start = data.rfind(b"\n", 0, found) + 1
        with suppress(ValueError, TypeError):  # The line may be cut at either end.
            record = json.loads(data[start:].partition(b"\n")[0])
            usage = _at(record, hooks.usage)
            if context := sum(_at(usage, (name,)) or 0 for name in hooks.context):
                at = datetime.fromisoformat(_at(record, ("timestamp",))).timestamp()
                is_hourly = hooks.hourly and _at(usage, hooks.hourly)
                lifetime = LONG_PAUSE if is_hourly else hooks.cache_minutes * 60_000
                return round(at * 1000), context, lifetime
        end = start
    return None


def _at(value: "Any", path: tuple[str, ...]) -> "Any":
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
