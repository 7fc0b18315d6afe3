"""Brings the store up to date with the transcripts on disk. A second run changes nothing."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from agentctx.core import locks
from agentctx.core.batches import Batch, Task
from agentctx.core.errors import AgentctxError
from agentctx.core.memo import Memo
from agentctx.core.prices import PriceTable
from agentctx.ingest import planning
from agentctx.ingest.discovery import Scan
from agentctx.store import read_offsets, writer
from agentctx.store.database import Store, writing
from agentctx.store.recompute import recompute

HEAVY = 8 << 20  # Bytes. Below this, starting workers takes longer than the reading.
FEW = 100  # Files. Up to so many are looked up one by one.
STALLED_SECONDS = 90
COMMIT_SECONDS = 0.4
RECOMPUTE_SHARE = 0.5  # Of the time at most, or one long thread would take quadratic time.

Progress = Callable[[int, int], None]  # How much is done, and how much there is.
Readings = dict[bytes, read_offsets.Known]

_last_comparison: Memo[list[bytes]] = Memo(4)


@dataclass(frozen=True)
class Ingest:
    db: Store
    store: Path
    prices: PriceTable
    home: str
    progress: Progress

    def catch_up(
        self, scan: Scan, *, again: bool = False, partial: bool = False, skim_before: int = 0
    ) -> int:
        """Read what is new, or with `again` everything, and return the number of files.

        Of a long backlog, files that were last written before `skim_before` are only skimmed.
        """
        tasks = []
        behind = [] if again else self._behind(scan, partial, skim_before)
        if again or behind:
            with self.turn() as lock:
                scan, known = self._narrowed(scan, behind, partial)
                tasks = planning.plan(self.db, scan, known, again, skim_before)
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
        return done / total if total > planning.LONG else None

    def backlog(self, scan: Scan, partial: bool = False, skim_before: int = 0) -> int:
        """Return the bytes that `catch_up` would read, or 0 if that would not take long."""
        if not (behind := self._behind(scan, partial, skim_before)):
            return 0
        left = planning.unread(*self._narrowed(scan, behind, partial), skim_before)
        size = sum(left[path] for path in left.keys() - read_offsets.failing(self.db))
        return size if size > planning.LONG else 0

    def _behind(self, scan: Scan, partial: bool, skim_before: int = 0) -> list[bytes]:
        """Return the files that differ from the store. The last answer is remembered."""

        def compare() -> list[bytes]:
            return list(planning.unread(scan, self._known(scan, partial), skim_before))

        if partial:
            return compare()
        state = read_offsets.state(self.db), scan.files
        return _last_comparison.get((self.store, skim_before), compare, state)

    def _narrowed(self, scan: Scan, behind: list[bytes], partial: bool) -> tuple[Scan, Readings]:
        """Return the files to look at, and their readings.

        A few that are behind are enough, unless one is new: it may have been moved.
        """
        if 0 < len(behind) <= FEW:
            few = Scan({path: scan.files[path] for path in behind}, {})
            if len(known := self._known(few, partial=True)) == len(behind):
                return few, known
        return scan, self._known(scan, partial)

    def _known(self, scan: Scan, partial: bool) -> Readings:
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
                        task.reading = writer.store(self.db, task, batch, planning.parser_of(task))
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
