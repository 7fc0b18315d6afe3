"""Compares the store's count with the totals that the agents keep themselves."""

import math
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import NamedTuple

from agentctx.ingest import discovery, parsers
from agentctx.ingest.sources.stated import Stated
from agentctx.ingest.sources.whole_file import Source
from agentctx.store import forgetting, read_offsets, tallies
from agentctx.store.database import Store

# A change of format shows in the newest transcripts. So many of each agent's are a quick check:
NEWEST = 20
NEWEST_BYTES = 20 << 20
_USUAL = {"input", "cache_read", "output"}  # Totals that have one of these classes have them all.


class Gap(NamedTuple):
    kind: str  # A class of token.
    ours: int
    theirs: int | None  # None where its totals have lost the class, and so may its requests.


class Compared(NamedTuple):
    agent: str
    thread: str
    path: bytes
    at: int
    gaps: list[Gap]


def compare(db: Store, files: dict[bytes, discovery.Found]) -> Iterator[Compared]:
    """Yield each comparison that these files allow. Forgotten history allows none."""
    known, forgotten = read_offsets.known(db, files), forgetting.periods(db)
    for path, file in sorted(files.items()):
        if known.get(path, ())[:2] != file[1:]:
            continue
        for stated in _stated(path, file):
            span = stated.since, stated.until
            ours = tallies.of_thread(db, file.agent, stated.thread, stated.has_subagents, *span)
            if not any(a <= span[1] and span[0] < b for a, b in forgotten.get(ours.session, ())):
                at = min(stated.until, ours.last_at or file.mtime_ns // 10**6)
                yield Compared(file.agent, stated.thread, path, at, list(_gaps(stated, ours)))


def newest(files: dict[bytes, discovery.Found]) -> dict[bytes, discovery.Found]:
    """Return the latest few transcripts of each agent."""
    chosen, sizes = {}, dict[str, list[int]]()
    for path, file in sorted(files.items(), key=lambda item: -item[1].mtime_ns):
        taken = sizes.setdefault(file.agent, [])
        if len(taken) < NEWEST and sum(taken) < NEWEST_BYTES:
            chosen[path] = file
            taken.append(file.size)
    return chosen


def _stated(path: bytes, file: discovery.Found) -> list[Stated]:
    """Return a file's totals, unless it has grown since the store read it, or cannot be read."""
    if reader := parsers.totals(file.agent):
        with suppress(OSError, sqlite3.Error), ExitStack() as resources:
            found = list(reader.stated(Source(os.fsdecode(path), "", resources, math.inf)))
            discovery.add_file(file.agent, path, now := discovery.Scan({}, {}))
            return found if now.files.get(path) == file else []
    return []


def _gaps(stated: Stated, ours: tallies.Tally) -> Iterator[Gap]:
    """Yield the classes that are out of bounds. A total may or may not have a fork's copies."""
    named = {*stated.least, *stated.most}
    for kind, seen in ours.seen.items():
        if kind in _USUAL - named and named & _USUAL and not seen:
            yield Gap(kind, 0, None)
        elif seen < stated.least.get(kind, 0):
            yield Gap(kind, seen, stated.most.get(kind, stated.least[kind]))
        elif ours.counted[kind] > stated.most.get(kind, math.inf):
            yield Gap(kind, ours.counted[kind], stated.most[kind])
