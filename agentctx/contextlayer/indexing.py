"""Adds blobs to the index: a few in this process, and many in workers that exit."""

import gc
import json
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from agentctx.contextlayer import index, worktree
from agentctx.contextlayer.analysis import Analysis, analyse
from agentctx.contextlayer.index import Index
from agentctx.core import locks, worker
from agentctx.core.errors import AgentctxError
from agentctx.core.git.ownership import repository_at

FEW = 12  # Files that are not worth starting a process for.
SEGMENT = 2000  # Files.
AT_ONCE = 50  # Blobs in memory.
CRASHES = 10


class Job(NamedTuple):
    id: int
    key: str  # The blob's id and its format.
    path: str
    parse: bool


def key_of(blob: str, format: str) -> str:
    return f"{blob} {format}"


def add(to: Index, root: Path, wanted: dict[str, str], in_use: Iterable[str]) -> None:
    """Index the wanted keys, each from its path, and keep those in use. Skip what is unreadable."""
    with locks.holding(f"{to.path}.lock") as lock:
        to.tidy(in_use)
        fatal: set[str] = set()
        suspects: set[str] = set()
        for _ in range(CRASHES):
            absent = sorted(wanted.keys() - to.documents(wanted).keys(), key=wanted.__getitem__)
            numbered = enumerate(absent, to.next_id())
            jobs = [Job(id, key, wanted[key], key not in fatal) for id, key in numbered]
            if len(jobs) <= FEW and not suspects:
                return _run_jobs(to, root, jobs, lambda key: None)
            if not (crashed_on := _run_in_workers(to.path, root, jobs, lock)):
                return None
            # A kill comes from outside, so the file is blamed only if it happens there again.
            fatal |= {key for key, killed in crashed_on.items() if key in suspects or not killed}
            suspects |= crashed_on.keys()
    raise AgentctxError(f"Indexing {root} keeps crashing. Check that there is memory to spare.")


def _run_in_workers(path: Path, root: Path, jobs: list[Job], lock: int) -> dict[str, bool]:
    """Run the jobs in workers, and return the keys on which workers died.

    Grammars are C, and can crash. Each key's value says whether its worker was killed.
    """
    count = min(worker.count(), 1 + len(jobs) // 50)
    with ExitStack() as stack:
        started = []
        for number in range(count):
            request, output = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
            request.write(json.dumps([str(path), str(root), jobs[number::count]]).encode())
            request.seek(0)
            # They hold the lock too, so that ids stay theirs even if this process is killed.
            command = worker.command(__name__)
            process = subprocess.Popen(
                command, stdin=request, stdout=output, stderr=output, pass_fds=[lock]
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            started.append((process, output))
        crashed_on, keys = {}, {job.key for job in jobs}
        for process, output in started:
            if code := process.wait():
                output.seek(0)
                lines = output.read().decode(errors="replace").splitlines() or [""]
                if code > 0:
                    raise AgentctxError(f"Cannot index {root}: {lines[-1]}. Check {path.parent}.")
                last = next((line for line in reversed(lines) if line in keys), "")
                crashed_on[last] = code == -signal.SIGKILL
        return crashed_on


def _run_jobs(to: Index, root: Path, jobs: list[Job], announce: Callable[[str], object]) -> None:
    repository = repository_at(root)

    def analysed(segment: list[Job]) -> Iterator[tuple[int, str, Analysis]]:
        for start in range(0, len(segment), AT_ONCE):
            batch = {job.path: job for job in segment[start : start + AT_ONCE]}
            blobs = {path: job.key.split()[0] for path, job in batch.items()}
            for path, data in worktree.contents(root, repository, blobs).items():
                id, key, _, parse = batch[path]
                announce(key)
                yield id, key, analyse(data, key.split()[1], parse)

    for start in range(0, len(jobs), SEGMENT):
        to.add(analysed(jobs[start : start + SEGMENT]))


if __name__ == "__main__":
    gc.set_threshold(2_000_000)  # Indexing makes millions of objects, and next to no cycles.
    _path, _root, _jobs = json.load(sys.stdin)
    with index.opened(Path(_path)) as _index:
        _run_jobs(_index, Path(_root), [*map(Job._make, _jobs)], partial(print, flush=True))
