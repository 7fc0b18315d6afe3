"""Runs a function in a process that exits, and takes its imports and its memory with it.

The process is started afresh, because forking the daemon's threads is unsafe. It ends with its
parent, however the parent ends, and so does any program that it has started.
"""

import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from typing import IO, Generic, TypeVar

from agentctx.core.errors import AgentctxError

R = TypeVar("R")

MOST = 4  # Workers for one piece of work.


class Failed(AgentctxError):
    """The worker crashed, was killed or ran out of time. Errors of ours are raised as they are."""


def count() -> int:
    """Return how many processes heavy work is spread over."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, MOST)


def command(module: str, *arguments: str) -> list[str]:
    """Return the command that runs a module. -P keeps a clone's files off the import path."""
    return [sys.executable, "-P", "-m", module, *arguments]


def call(name: str, work: Callable[[], R], seconds: float, env: dict[str, str] | None = None) -> R:
    """Return the result of `work`, a partial of a top-level function, once a worker has it."""
    with closing(Worker(name, work, seconds)) as worker:
        worker.start(env, background=False)
        return worker.wait()


class Worker(Generic[R]):
    """One piece of work, which can be started again once it has ended."""

    def __init__(self, name: str, work: Callable[[], R], seconds: float = math.inf) -> None:
        self._name, self._work, self._seconds = name, work, seconds
        self._running: tuple[subprocess.Popen[bytes], IO[bytes]] | None = None
        self._deadline = 0.0

    @property
    def is_running(self) -> bool:
        return self._running is not None

    def start(self, env: dict[str, str] | None = None, background: bool = True) -> None:
        """Start the process. In the background it yields the CPU, and logs its tracebacks."""
        answer = tempfile.TemporaryFile()  # noqa: SIM115
        process = subprocess.Popen(
            command(__name__, self._name),  # The name is there for whoever lists processes.
            stdin=subprocess.PIPE,
            stdout=answer,
            stderr=None if background else subprocess.DEVNULL,
            env=env,
            start_new_session=True,
        )
        self._running, self._deadline = (process, answer), time.monotonic() + self._seconds
        assert process.stdin
        with suppress(BrokenPipeError):  # Its exit status will tell.
            pickle.dump((self._work, background), process.stdin)
            process.stdin.flush()

    def poll(self) -> R | None:
        """Return the result once the worker has exited, else None. Raise if it failed."""
        if self._running and (self._running[0].poll() is not None or self._left() <= 0):
            return self.wait()
        return None

    def wait(self) -> R:
        """Return the result, waiting for it as long as the time limit allows."""
        assert self._running
        (process, answer), worker = self._running, f"The worker for {self._name}"
        with closing(self):
            # `process.wait(seconds)` polls, which would add up to 50 ms to every call.
            (waiting := threading.Thread(target=process.wait, daemon=True)).start()
            waiting.join(min(self._left(), threading.TIMEOUT_MAX))
            if process.returncode is None:
                raise Failed(f"{worker} was ended after {self._seconds:g} s.")
            if process.returncode:
                raise Failed(f"{worker} ended with status {process.returncode}.")
            answer.seek(0)
            outcome: R | AgentctxError = pickle.load(answer)
        if isinstance(outcome, AgentctxError):
            raise outcome
        return outcome

    def close(self) -> None:
        if self._running:
            (process, answer), self._running = self._running, None
            with suppress(OSError), answer, process:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def _left(self) -> float:
        return self._deadline - time.monotonic()


def _end_with_parent() -> None:
    os.read(0, 1)  # Only the parent holds the pipe's other end.
    os.killpg(0, signal.SIGKILL)


def _serve() -> None:
    from agentctx.core import worker  # Classes of `__main__` would be unknown to the parent.

    with open(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # What a library prints must not get into the answer.
        work, background = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_end_with_parent, daemon=True).start()
        gc.set_threshold(20_000)  # As for a command.
        os.nice(10 if background else 0)
        try:
            outcome = work()
        except AgentctxError as error:
            outcome = error
        except Exception as error:
            traceback.print_exc()
            outcome = worker.Failed(f"The worker for {sys.argv[1]} failed: {error}.")
        pickle.dump(outcome, answer)


if __name__ == "__main__":
    _serve()
