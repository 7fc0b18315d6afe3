"""Looks up, in an agent's latest transcripts, a fact that its settings depend on."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from agentctx.ingest.sources import layers

FILES, TAIL = 50, 1 << 18  # How many are searched, and how many bytes at the end of each.


def last_match(roots: Sequence[str], patterns: Sequence[str], expression: str) -> str:
    """Return the group of the expression's latest match, or an empty string."""
    times = {}
    for path in (
        path for root in roots for each in patterns for path in layers.matching(root, each)
    ):
        with suppress(OSError):
            times[path] = path.stat().st_mtime
    for path in filter(os.path.isfile, sorted(times, key=times.__getitem__, reverse=True)[:FILES]):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - TAIL))
            if found := re.findall(expression, file.read(TAIL).decode(errors="replace")):
                return str(found[-1])
    return ""
