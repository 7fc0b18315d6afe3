"""Keeps sessions' audit figures ready, so that an audit after a large ingest need not wait."""

import time

from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.daemon.worker_job import WorkerJob
from agentctx.operations import table

FEW = 5  # Sessions. So few are likely to be under way, and wait until nothing is being written.
REST = 60  # Seconds.


class Summariser:
    def __init__(self, own: Caller) -> None:
        self._caller = own
        self._worker = WorkerJob("summarise")
        self._changed_at: float | None = time.monotonic()
        self._not_before = 0.0

    def step(self, changed: bool) -> None:
        now = time.monotonic()
        if changed:
            self._changed_at = now
        try:
            self._worker.poll()
        except AgentctxError:
            self._changed_at = now  # What it left is still to do.
            raise
        if self._worker.is_running or self._changed_at is None or now < self._not_before:
            return
        stale = table.run("summarise", {"dry_run": True}, self._caller)["sessions"]
        if stale:
            self._not_before = now + REST
        if stale > FEW or (stale and now - self._changed_at >= REST):
            self._worker.start()
        elif stale:
            return
        self._changed_at = None

    def close(self) -> None:
        self._worker.close()
