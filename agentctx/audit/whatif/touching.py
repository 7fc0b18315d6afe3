"""The paths that a session had to do with, and the size of the instructions that it began with."""

import os
import re
from collections.abc import Iterator

from agentctx.core.events import Item, Request
from agentctx.store.timelines import Timeline

# A word of a command that may be a path: it has a slash or an extension, or follows `cd`.
_PATH = re.compile(r"(?<=\bcd )[\w./@-]+|(?<![\w./@-])(?!-)[\w@-]*[./][\w./@-]+")


def touched(timeline: Timeline) -> Iterator[str]:
    """Yield what the thread read, edited or named in a command, from the top of its checkout."""
    top = f"{timeline.checkout}/"
    for call in timeline.calls.values():
        named = [call.cwd, *(target.path for target in call.targets)]
        if call.id in timeline.names:
            named += _PATH.findall(call.command)
        for each in filter(None, named):
            if (path := os.path.normpath(os.path.join(call.cwd or top, each))).startswith(top):
                yield path.removeprefix(top)


def instructed(timeline: Timeline) -> int:
    """Return the characters of the instruction files in the first request, or 0 if not logged."""
    size = 0
    for event in timeline.events:
        if isinstance(event, Request) and not event.purpose:
            break
        if isinstance(event, Item) and event.kind == "instructions":
            size += event.size
    return size
