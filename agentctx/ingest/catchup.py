"""Brings the store up to date with the transcripts on disk. A second run changes nothing."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from agentctx.core import locks
from agentctx.core.agents import AGENTS
from agentctx.core.batches import Batch, Task
from agentctx.core.errors import AgentctxError
from agentctx.core.memo import Memo
from agentctx.core.prices import PriceTable
from agentctx.ingest.discovery import Scan
from agentctx.store import read_offsets, writer
from agentctx.store.database import Store, writing
from agentctx.store.recompute import recompute

PARSERS = {key: agent.parser_version for key, agent in AGENTS.items()}
HEAVY = 8 << 20  # Bytes. Below this, starting workers takes longer than the reading.
LONG = 200 << 20  # Bytes. An agent that asks meanwhile is not kept waiting for so much.
STALLED_SECONDS = 90
COMMIT_SECONDS = 0.4
RECOMPUTE_SHARE = 0.5  # Of the time at most, or one long thread would take quadratic time.

Progress = Callable[[int, int], None]  # How much is done, and how much there is.

_last_comparison: Memo[bool] = Memo(1)


@dataclass(frozen=True)
class Ingest:
    db: Store
    store: Path
    prices: PriceTable
    home: str
    progress: Progress

    def catch_up(self, scan: Scan, *, again: bool = False, partial: bool = False) -> int:
        """Read what is new, or with `again` everything, and return the number of files."""
        tasks = []
        if again or self._is_behind(scan, partial):
            with self.turn() as lock:
                tasks = _plan(self.db, scan, self._known(scan, partial), again)
                self._read(tasks, lock)
                self.recompute()
        else:
            self.recompute()  # After a crash, or a change of prices.
        return len(tasks)

    def recompute(self) -> None:
        recompute(self.db, self.prices, self.home)

    @contextmanager
    def turn(self) -> Iterator[locks.Lock]:
        """Hold the lock for reading. While waiting, show its holder's progress as ours."""
        with locks.opened(f"{self.store}.lock") as lock:
            note, since = "", time.monotonic()
            while not lock.acquire():
                if (latest := lock.note()) != note:
                    note, since = latest, time.monotonic()
                if time.monotonic() - since > STALLED_SECONDS:
                    raise AgentctxError(
                        f"Another agentctx process has held {self.store} for {STALLED_SECONDS} s "
                        "without progress. If it is suspended, resume or end it; ending it loses "
                        "nothing."
                    )
                if (done_of := _progress_in(note))[1]:
                    self.progress(*done_of)
                time.sleep(0.01)
            lock.leave_note("")
            yield lock

    def under_way(self) -> float | None:
        """Return the progress, from 0 to 1, of a long read by another process, if any."""
        with locks.opened(f"{self.store}.lock") as lock:
            done, total = (0, 0) if lock.acquire(shared=True) else _progress_in(lock.note())
        return done / total if total > LONG else None

    def is_far_behind(self, scan: Scan, partial: bool = False) -> bool:
        if not self._is_behind(scan, partial):
            return False
        known, failing = self._known(scan, partial), read_offsets.failing(self.db)
        left = 0
        for path, (agent, size, _) in scan.files.items():
            old = known.get(path)
            if path not in failing:
                left += max(0, size - old[0] if old and old[2] == PARSERS[agent] else size)
        return left > LONG

    def _is_behind(self, scan: Scan, partial: bool) -> bool:
        """Return whether any file differs from the store. The last answer is remembered."""

        def compare() -> bool:
            return _differs(scan, self._known(scan, partial))

        if partial:
            return compare()
        return _last_comparison.get(self.store, compare, (read_offsets.state(self.db), scan.files))

    def _known(self, scan: Scan, partial: bool) -> dict[bytes, read_offsets.Known]:
        return read_offsets.known(self.db, scan.files, only_those=partial)

    def _read(self, tasks: list[Task], lock: locks.Lock) -> None:
        left = [max(0, t.size - (t.bookmark.position if t.bookmark else 0)) for t in tasks]
        total, done = sum(left), 0
        groups = _groups(tasks, left)
        if total > HEAVY:  # A checkpoint waits for the disk, and the workers would wait with it.
            self.db.execute("PRAGMA wal_autocheckpoint = 20000")
            lock.leave_note(f"0 {total}")
        finished, next_recompute = not tasks, 0.0
        while not finished:
            deadline = time.monotonic() + COMMIT_SECONDS
            with writing(self.db):
                while time.monotonic() < deadline:
                    if finished := (group := next(groups, None)) is None:
                        break
                    for batch in group or ():
                        task = tasks[batch.task]
                        task.reading = writer.store(self.db, task, batch, PARSERS[task.agent])
                        rest = 0 if batch.done else max(0, task.size - batch.progress)
                        done += max(0, left[batch.task] - rest)
                        left[batch.task] = min(rest, left[batch.task])
            if total > HEAVY:
                # Now rather than at the end, when the other cores would be idle.
                if (started := time.monotonic()) >= next_recompute:
                    self.recompute()
                    next_recompute = started + (time.monotonic() - started) / RECOMPUTE_SHARE
                lock.leave_note(f"{done} {total}")
                self.progress(done, total)


def _progress_in(note: str) -> tuple[int, int]:
    done, _, total = note.partition(" ")
    return (int(done), int(total)) if done.isdigit() and total.isdigit() else (0, 0)


def _groups(tasks: list[Task], sizes: list[int]) -> Iterator[list[Batch]]:
    if sum(sizes) > HEAVY:
        from agentctx.ingest.workers import read_all

        yield from read_all(tasks, sizes)
    else:
        from agentctx.ingest.reader import read

        yield from ([batch] for index, task in enumerate(tasks) for batch in read(index, task))


def _differs(scan: Scan, known: dict[bytes, read_offsets.Known]) -> bool:
    return any(
        path not in known or known[path][:3] != (size, mtime_ns, PARSERS[agent])
        for path, (agent, size, mtime_ns) in scan.files.items()
    )


def _plan(db: Store, scan: Scan, known: dict[bytes, read_offsets.Known], again: bool) -> list[Task]:
    vanished = {_identity(path): path for path in known.keys() - scan.files.keys()}
    tasks = []
    for path, (agent, size, mtime_ns) in sorted(scan.files.items()):
        old = known.get(path)
        if old and not again and old[:3] == (size, mtime_ns, PARSERS[agent]):
            continue
        # A new time without a new size is an edit in place, perhaps far from either end.
        edited = old is not None and old[0] == size and path.endswith((b".jsonl", b".record"))
        if old is None and (moved := vanished.pop(_identity(path), None)):
            old = None if os.path.lexists(moved) else known[moved]
        task = Task(agent, path, size, mtime_ns, old and old[3])
        if old and not (again or edited) and old[2] == PARSERS[agent]:
            task.bookmark = read_offsets.bookmark(db, old[3])
        elif old and old[2] != PARSERS[agent] and not (edited and old[1] != mtime_ns):
            task.outdated = read_offsets.bookmark(db, old[3])
        tasks.append(task)
    return tasks


def _identity(path: bytes) -> bytes:
    """Return what stays the same when a transcript is archived or compressed."""
    name = os.path.basename(path).removesuffix(b".zst")
    return name if name.endswith(b".jsonl") else path
