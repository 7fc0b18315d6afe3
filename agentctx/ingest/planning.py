"""Decides which transcripts to read, from where, and whether to skim them.

A skim takes only what `usage` needs. Its reading has the parser's number below zero, so the full
reading replaces it just as a newer parser's would.
"""

import os

from agentctx.core.agents import AGENTS
from agentctx.core.batches import Task
from agentctx.ingest.discovery import Found, Scan
from agentctx.store import read_offsets
from agentctx.store.database import Store
from agentctx.store.read_offsets import Known

PARSERS = {key: agent.parser_version for key, agent in AGENTS.items()}
LONG = 200 << 20  # Bytes. Less is never skimmed. An agent that asks is not kept waiting for more.


def parser_of(task: Task) -> int:
    return -PARSERS[task.agent] if task.skim else PARSERS[task.agent]


def unread(scan: Scan, known: dict[bytes, Known], skim_before: int = 0) -> dict[bytes, int]:
    """Return the bytes left of each file that the store lacks something of.

    A skim is enough for files that were last written before `skim_before`.
    """
    left = {}
    for path, (agent, size, mtime_ns) in scan.files.items():
        old, parser = known.get(path, (0, 0, 0, 0)), PARSERS[agent]
        if old[:3] == (size, mtime_ns, parser):
            continue
        if old[:3] != (size, mtime_ns, -parser) or mtime_ns >= skim_before * 10**6:
            left[path] = max(0, size - old[0]) if old[2] == parser else size
    return left


def plan(
    db: Store, scan: Scan, known: dict[bytes, Known], again: bool, skim_before: int
) -> list[Task]:
    left = unread(scan, known, skim_before)
    skims = sum(left.values()) > LONG and not again
    vanished = {_identity(path): path for path in known.keys() - scan.files.keys()}
    tasks = []
    for path in sorted(scan.files if again else left):
        agent, size, mtime_ns = found = scan.files[path]
        old = known.get(path)
        # A new time without a new size is an edit in place, perhaps far from either end.
        edited = old is not None and old[0] == size and path.endswith((b".jsonl", b".record"))
        if old is None and (moved := vanished.pop(_identity(path), None)):
            old = None if os.path.lexists(moved) else known[moved]
        task = Task(agent, path, size, mtime_ns, old and old[3])
        task.skim = skims and _may_skim(found, old, skim_before)
        if old and not (again or edited) and old[2] == parser_of(task):
            task.bookmark = read_offsets.bookmark(db, old[3])
        elif old and old[2] != parser_of(task) and not (edited and old[1] != mtime_ns):
            task.outdated = read_offsets.bookmark(db, old[3])
        tasks.append(task)
    return tasks


def _may_skim(found: Found, old: Known | None, before: int) -> bool:
    """Return whether a skim is enough. It must never take the place of events that are stored."""
    is_new = old is None or old[2] < 0
    return is_new and AGENTS[found.agent].skims and found.mtime_ns < before * 10**6


def _identity(path: bytes) -> bytes:
    """Return what stays the same when a transcript is archived or compressed."""
    name = os.path.basename(path).removesuffix(b".zst")
    has_id = not name.removesuffix(b".jsonl").isalpha()  # Some agents give all files one name.
    return name if name.endswith(b".jsonl") and has_id else path
