"""The files that a session edited, and the others that its work is about."""

import os
import re
from collections import defaultdict

from agentctx.core.conversation import Entry

HALF_LIFE = 60  # Entries, after which reading or naming a file counts half as much.
LISTED = 0.3  # What it counts that a tool's output has the file, and less in a long list.

_NAMED = re.compile(r"(?<![\w./@:-])/?(?:[\w.@-]+/)*[\w-][\w.-]*\.[A-Za-z]\w{0,5}(?![\w/(])")
# As grep, git and compilers begin a line. A bare name may be in any folder, unless grep printed it.
_LISTED = re.compile(
    r"^(?:[ MADR?]{0,3}\s?((?:\.{0,2}/)?(?:\.?[\w@-]+/)+[\w.-]+\.[a-z]{1,5})(?![\w/.(])"
    r"|([\w.-]+\.[a-z]{1,5}):\d)",
    re.M,
)


def edits(entries: list[Entry]) -> list[tuple[int, str]]:
    """Return the place and the path of each edit that succeeded."""
    return [
        (place, target.path)
        for place, entry in enumerate(entries)
        if entry.call and not entry.failed
        for target in entry.call.targets
        if target.action == "edit"
    ]


def in_play(entries: list[Entry], cwd: str) -> list[str]:
    """Return the project's files by how often and how lately they were read, named or listed.

    A name in a message counts only if a tool has shown that there is such a file.
    """
    scores, named = defaultdict[str, float](float), list[tuple[str, float]]()
    for place, entry in enumerate(entries):
        weight = 0.5 ** ((len(entries) - place) / HALF_LIFE)
        if not entry.call:
            named += ((name, weight) for name in dict.fromkeys(_NAMED.findall(entry.text)))
        elif not entry.failed:
            for target in entry.call.targets:
                scores[target.path] += weight
            listed = dict.fromkeys(found[1] or found[2] for found in _LISTED.finditer(entry.text))
            for name in listed:
                path = os.path.normpath(os.path.join(entry.call.cwd or cwd, name))
                scores[path] += weight * min(LISTED, 1.5 / len(listed))
    by_ending = defaultdict(list)
    for path in scores:
        parts = path.split("/")
        for start in range(len(parts)):
            by_ending["/".join(parts[start:])].append(path)
    for name, weight in named:
        paths = by_ending.get(os.path.join(cwd, name)) or by_ending.get(name, [])
        if len(paths) == 1:
            scores[paths[0]] += weight
    own = (path for path in scores if path.startswith(f"{cwd}/") and "/.git/" not in path)
    return sorted(own, key=lambda path: -scores[path])
