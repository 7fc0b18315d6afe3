"""Pushes to the team's server when that is due. A stuck server holds up nothing else."""

import time

import structlog

from agentctx.core.caller import Caller
from agentctx.daemon.worker_job import WorkerJob
from agentctx.operations import table

LOOK = 30  # Seconds between two looks at whether a push is due.
TIMEOUT_SECONDS = 900  # Seconds. A push that is ended keeps what it has sent.

log = structlog.get_logger()


class Pusher:
    def __init__(self, own: Caller) -> None:
        self._caller = own
        self._worker = WorkerJob("team_push", TIMEOUT_SECONDS)
        self._not_before = 0.0
        self._waiting = 0

    def step(self) -> None:
        if (done := self._worker.poll()) and done["requests"]:
            log.info("pushed to the team", requests=done["requests"])
        if done and (waiting := len(done["waiting"])) != self._waiting:
            self._waiting = waiting
            log.info("projects wait for `agentctx team push`", projects=waiting)
        if not self._worker.is_running and time.monotonic() >= self._not_before:
            self._not_before = time.monotonic() + LOOK
            if table.run("team_push_due", {}, self._caller)["due"]:
                self._worker.start()

    def close(self) -> None:
        self._worker.close()
