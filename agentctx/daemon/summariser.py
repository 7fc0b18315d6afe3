"""Keeps sessions' audit figures ready, so that an audit after a large ingest need not wait."""

import os
import subprocess
import sys
import time

from agentctx.core import caller
from agentctx.core.caller import Caller
from agentctx.operations import table

FEW = 5  # Sessions that are not worth starting a process for.
REST = 60  # Seconds. A session that is under way changes too often to summarise each time.


class Summariser:
    def __init__(self, own: Caller) -> None:
        self._caller = own
        self._worker: subprocess.Popen[bytes] | None = None
        self._wanted = True
        self._not_before = 0.0

    def step(self, changed: bool) -> None:
        self._wanted |= changed
        busy = self._worker is not None and self._worker.poll() is None
        if busy or not self._wanted or time.monotonic() < self._not_before:
            return
        self._wanted = False
        if stale := table.run("summarise", {"dry_run": True}, self._caller)["sessions"]:
            self._not_before = time.monotonic() + REST
        if stale > FEW:
            self._worker = subprocess.Popen([sys.executable, "-P", "-m", __name__])
        elif stale:
            table.run("summarise", {}, self._caller)

    def close(self) -> None:
        if self._worker:
            self._worker.kill()
            self._worker.wait()


def _work() -> None:
    parent = os.getppid()

    def unless_orphaned(done: int, total: int) -> None:
        if os.getppid() != parent:
            sys.exit()

    os.nice(10)
    table.run("summarise", {}, caller.current(), unless_orphaned)


if __name__ == "__main__":
    _work()
