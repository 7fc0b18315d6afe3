"""Runs the daemon's jobs so that one that fails stops no other."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

import structlog
from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.operations import table

SCHEDULED = ("daily_audit", "weekly_digest")
TICK = 60  # Seconds.

log = structlog.get_logger()


class Guard:
    def __init__(self) -> None:
        self._failures: dict[str, str] = {}

    def attempt(self, job: str, work: Callable[[], object]) -> None:
        """A job is logged once for as long as it fails in the same way."""
        try:
            work()
        except Exception as error:
            if self._failures.get(job) != str(error):
                self._failures[job] = str(error)
                expected = isinstance(error, AgentctxError)
                log.error("job failed", job=job, error=str(error), exc_info=not expected)


def tick(caller: Caller, guard: Guard) -> None:
    def run(job: str) -> None:
        if done := table.run(job, {}, caller):
            log.info(job.replace("_", " "), **done)

    for job in SCHEDULED:
        guard.attempt(job, partial(run, job))


def schedule(caller: Caller, guard: Guard) -> None:
    # Jobs run in the scheduler's own thread: a pool's threads would hold up the daemon's exit.
    scheduler = BackgroundScheduler(timezone=UTC, executors={"default": DebugExecutor()})
    scheduler.add_job(
        partial(tick, caller, guard),
        "interval",
        seconds=TICK,
        next_run_time=datetime.now(UTC),
        misfire_grace_time=None,
        coalesce=True,
    )
    scheduler.start()
