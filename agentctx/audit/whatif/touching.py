"""The paths that a session had to do with, and the size of the instructions that it began with."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator

from agentctx.core.events import Item, Request
from agentctx.store.timelines import Timeline

# A word of a command that may be a path: it has a slash or an extension, or follows `cd`.
_PATH = re.compile(r"(?<=\bcd )[\w./@-]+|(?<![\w./@-])(?!-)[\w@-]*[./][\w./@-]+")


def touched(timeline: Timeline) -> Iterator[str]:
    """Yield what the thread read, edited or named in a command, from the top of its checkout."""
    top = f"{timeline.checkout}/"
    named: defaultdict[str, set[str]] = defaultdict(set)  # By folder. Most come many times.
    commands: defaultdict[str, set[str]] = defaultdict(set)
    for call in timeline.calls.values():
        named[call.cwd].update([target.path for target in call.targets])
        if call.id in timeline.names:
            commands[call.cwd].add(call.command)
    for cwd, paths in named.items():
        for each in filter(None, {cwd, *paths, *_PATH.findall("\n".join(commands[cwd]))}):
            if (path := os.path.normpath(os.path.join(cwd or top, each))).startswith(top):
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
