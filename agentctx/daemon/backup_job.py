"""Has the store backed up once a day, by a worker, so that the daemon stays small."""

import time

import structlog

from agentctx.core.caller import Caller
from agentctx.daemon.worker_job import WorkerJob
from agentctx.operations import table

FIRST_LOOK = 5  # Seconds after the start, by when a small history has been read.
LOOK = 600  # Seconds between two looks at whether a backup is due.

log = structlog.get_logger()


class BackupJob:
    def __init__(self, own: Caller) -> None:
        self._caller = own
        self._worker = WorkerJob("daily_backup")
        self._not_before = time.monotonic() + FIRST_LOOK

    def step(self) -> None:
        if done := self._worker.poll():
            log.info("backed up the store", file=done["file"])
        if not self._worker.is_running and time.monotonic() >= self._not_before:
            self._not_before = time.monotonic() + LOOK
            if table.run("backup_due", {}, self._caller)["due"]:
                self._worker.start()

    def close(self) -> None:
        self._worker.close()
