"""The history as the page embeds it. `page/history.js` reads it back.

The tables of numbers are compressed. Text from transcripts never is, so that a search of the file
shows what it gives away.
"""

import base64
import json
import zlib
from itertools import pairwise

from agentctx.api.explorer import History, Requests
from agentctx.core.text import shown

# Bytes for all sessions' requests. Those of the cheapest sessions are left out beyond it.
ROOM = 6_000_000


def embedded(history: History) -> dict[str, object]:
    return {
        "names": harmless(history["names"]),
        "sessions": harmless(history["sessions"]),
        "causes": _packed(history["causes"]),
        "portions": _packed(history["portions"]),
        "threads": _threads(history),
    }


def harmless(value: object) -> object:
    """Return the value with no control character, or mark that reverses text, in its strings."""
    match value:
        case str():
            return shown(value)
        case dict():
            return {key: harmless(each) for key, each in value.items()}
        case list() | tuple():
            return list(map(harmless, value))
    return value


def _threads(history: History) -> list[str | None]:
    """Return each session's requests packed by themselves, to be read when it is opened."""
    costs = [0] * len(history["sessions"])
    for portion in history["portions"]:
        costs[portion.session] += portion.totals.cost
    packed: list[str | None] = [None] * len(costs)
    room = ROOM
    for index in sorted(range(len(costs)), key=lambda index: -costs[index]):
        if len(text := _packed(list(map(_as_steps, history["threads"][index])))) <= room:
            packed[index], room = text, room - len(text)
    return packed


def _as_steps(thread: Requests) -> Requests:
    """Return the thread with each time and context as its change, which compresses better."""
    time, context = (
        [after - before for before, after in pairwise([0, *column])]
        for column in (thread["time"], thread["context"])
    )
    return {**thread, "time": time, "context": context}


def _packed(value: object) -> str:
    text = json.dumps(value, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode())).decode()
