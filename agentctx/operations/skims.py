"""Reads in full what was only skimmed: at once where an answer needs it, else in the background.

Agents delete old transcripts, so the rest cannot wait for the first question about it.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentctx.api.base import Due, NoParams, Reply
from agentctx.api.sources import COMPLETE_SKIMS, SKIM_BACKLOG, SKIMS_DUE
from agentctx.core import clock, locks, worker
from agentctx.core.caller import MEMORY, Caller
from agentctx.core.folders import Folders
from agentctx.core.formats import plural
from agentctx.ingest import discovery
from agentctx.ingest.catchup import HEAVY
from agentctx.ingest.discovery import Scan
from agentctx.operations import base
from agentctx.store import read_offsets
from agentctx.store.database import ReadOnly
from agentctx.store.queries import Scope

PAUSE_SECONDS = 0.03  # Between two turns, so that a command that waits gets the lock.


def complete(context: base.Context, scope: Scope) -> None:
    """Read the scope's skimmed files in full."""
    skimmed = read_offsets.skimmed_within(context.db, scope)
    if skimmed and not isinstance(context.db, ReadOnly):
        context.ingest.catch_up(_found([each[:2] for each in skimmed]), partial=True)


def warn_of_lacking(context: base.Context, *scopes: Scope) -> None:
    """Say how many sessions still lack their events. Call it once all that can be is read."""
    left = (each for scope in scopes for each in read_offsets.skimmed_within(context.db, scope))
    if lacking := len({session for *_, session in left}):
        context.warn(
            f"Only the usage is known of {plural(lacking, 'session')}, whose transcripts could not "
            "be read again. The totals are whole, but their reads, edits and causes are missing."
        )


def complete_later(context: base.Context) -> None:
    """Leave a process to read all skimmed files, unless one is at it or none are left."""
    if not _can_complete(context):
        return
    with locks.opened(_lock_of(context.store)) as lock:
        if not lock.acquire():
            return
    subprocess.run(
        worker.command("agentctx.core.detached", __name__),
        input=pickle.dumps((context.caller, context.folders, context.store)),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
        check=False,
    )


@base.handles(SKIM_BACKLOG)
def skim_backlog(context: base.Context, _: NoParams) -> Reply:
    """Read all that is new, but of a long backlog only the usage."""
    context.catch_up(skim_before=clock.FOREVER)
    return {}


@base.handles(SKIMS_DUE)
def skims_due(context: base.Context, _: NoParams) -> Due:
    return {"due": _can_complete(context)}


@base.handles(COMPLETE_SKIMS)
def complete_skims(context: base.Context, _: NoParams) -> Due:
    """Read all skimmed files in full, unless another process is at it. Return if any are left."""
    _complete_all(context.caller, context.folders, context.store)
    return {"due": _can_complete(context)}


def _can_complete(context: base.Context) -> bool:
    if context.caller.store() == MEMORY or isinstance(context.db, ReadOnly):
        return False
    return any(os.path.exists(path) for _, path in read_offsets.skimmed(context.db))


def _complete_all(caller: Caller, folders: Folders, store: Path) -> None:
    """Read a few files in each turn, on one core. Stop if the store is deleted meanwhile."""
    with locks.opened(path := _lock_of(store)) as lock:
        if not lock.acquire():
            return
        with base.opened(caller, folders) as context:
            scan = _found(read_offsets.skimmed(context.db))
        for few in _portions(scan):
            if not (lock.is_at(path) and store.exists()):
                return
            with base.opened(caller, folders) as context:
                context.ingest.catch_up(few, partial=True)
            time.sleep(PAUSE_SECONDS)
        os.unlink(path)


def _found(files: Sequence[tuple[str, bytes | None]]) -> Scan:
    scan = Scan({}, {})
    for agent, path in files:
        if path:
            discovery.add_file(agent, path, scan)
    return scan


def _portions(scan: Scan) -> Iterator[Scan]:
    few, size = Scan({}, {}), 0
    for path, found in scan.files.items():
        if size and size + found.size > HEAVY:
            yield few
            few, size = Scan({}, {}), 0
        few.files[path], size = found, size + found.size
    yield few


def _lock_of(store: Path) -> str:
    return f"{store}.skims.lock"


if __name__ == "__main__":
    _complete_all(*pickle.load(sys.stdin.buffer))
