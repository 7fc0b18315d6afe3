"""Runs the daemon's jobs so that one that fails stops no other, and is tried again."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from agentctx.api.base import NoParams, Op
from agentctx.api.schedule import DAILY_AUDIT, DUE_JOBS, WEEKLY_DIGEST, JobDone
from agentctx.core import clock
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.worker import Worker
from agentctx.daemon.log import log
from agentctx.operations import table

SCHEDULED = DAILY_AUDIT, WEEKLY_DIGEST
CLOCK_CHECK_SECONDS = 2
LOG_AGAIN_SECONDS = 3600  # For the same failure.


class JobRunner:
    def __init__(self) -> None:
        self._logged: dict[str, tuple[str, float]] = {}

    def run(self, job: str, work: Callable[[], object]) -> None:
        """Run the work, and log its failure. The same failure is logged once an hour."""
        try:
            work()
        except Exception as error:
            cause, now = str(error).partition("\n")[0], time.monotonic()  # A remedy may vary.
            before, at = self._logged.get(job, (None, now))
            if cause != before or now - at >= LOG_AGAIN_SECONDS:
                self._logged[job] = cause, now
                expected = isinstance(error, AgentctxError | OSError)
                log.error("job failed", job=job, error=str(error), exc_info=not expected)


class Backoff:
    """Pauses that double, for work that fails until somebody mends something."""

    def __init__(self, longest: float) -> None:
        self._pause, self._longest, self.due = 1.0, longest, 0.0

    def failed(self) -> None:
        self.due = time.monotonic() + self._pause
        self._pause = min(2 * self._pause, self._longest)


def _in_worker_if_due(job: Op[NoParams, JobDone], params: NoParams, caller: Caller) -> JobDone:
    work = partial(table.call, job, params, caller)
    if job.name not in table.call(DUE_JOBS, NoParams(), caller)["jobs"]:
        return work()  # A digest may still have to be announced.
    with closing(Worker(f"the {job.name.replace('_', ' ')}", work)) as worker:
        worker.start()
        return worker.wait()


def tick(caller: Caller, runner: JobRunner, perform: Callable[..., JobDone]) -> None:
    def run(job: Op[NoParams, JobDone]) -> None:
        if done := perform(job, NoParams(), caller):
            log.info(job.name.replace("_", " "), **done)

    for job in SCHEDULED:
        runner.run(job.name, partial(run, job))


def schedule(caller: Caller, runner: JobRunner) -> None:
    """Run the scheduled jobs whenever the clock shows another minute, even an earlier one."""

    def keep_time() -> None:
        ticked = None
        while True:
            if (minute := clock.now() // clock.MINUTE) != ticked:
                ticked = minute
                tick(caller, runner, _in_worker_if_due)
            time.sleep(CLOCK_CHECK_SECONDS)

    threading.Thread(target=keep_time, daemon=True).start()
