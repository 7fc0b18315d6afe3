"""The history as the page embeds it. `page/history.js` reads it back.

The tables of numbers are compressed. Text from transcripts or from git never is, so that a search
of the file shows what it gives away.
"""

import base64
import json
import zlib
from itertools import pairwise

from agentctx.api.explorer import Explorable, History, Requests
from agentctx.core.text import shown
from agentctx.core.totals import Totals
from agentctx.views.report import limits

# Bytes for all of it. Beyond that, the requests of the cheapest sessions are left out.
ROOM = 9_500_000


def embedded(found: Explorable) -> dict[str, object]:
    history = found["history"]
    parts = {
        "scope": _harmless(found["report"]["scope"]),
        "names": _harmless(history["names"]),
        "sessions": _harmless(history["sessions"]),
        "limits": _harmless(limits.names(found["limits"])),
        "causes": _packed(history["causes"]),
        "portions": _packed(history["portions"]),
        "work": _packed([history["pulls"], history["commits"], history["outcomes"]]),
        "windows": _packed(limits.windows(found["limits"], history["sessions"])),
    }
    return {**parts, "details": _details(history, ROOM - len(json.dumps(parts)))}


def _harmless(value: object) -> object:
    """Return the value with no control character, or mark that reverses text, in its strings."""
    match value:
        case str():
            return shown(value)
        case dict():
            return {key: _harmless(each) for key, each in value.items()}
        case list() | tuple():
            return list(map(_harmless, value))
    return value


def _details(history: History, room: int) -> list[str | None]:
    """Return each session's requests packed by themselves, to be read when it is opened."""
    costs = [0] * len(history["sessions"])
    for session, _, _, totals, *_ in history["portions"]:
        costs[session] += Totals(*totals).cost
    packed: list[str | None] = [None] * len(costs)
    for index in sorted(range(len(costs)), key=lambda index: -costs[index]):
        detail = history["details"][index]
        text = _packed({**detail, "threads": list(map(_as_steps, detail["threads"]))})
        if len(text) <= room:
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
