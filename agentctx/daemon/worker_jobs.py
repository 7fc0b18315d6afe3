"""The daemon's slow jobs. Each runs in a worker, so that the daemon stays small and answers."""

import time
from functools import partial

from agentctx.api.base import NoParams
from agentctx.api.schedule import SUMMARISE, SummariseParams
from agentctx.api.sources import COMPLETE_SKIMS, SKIMS_DUE
from agentctx.api.store import BACKUP_DUE, DAILY_BACKUP
from agentctx.api.team import TEAM_PUSH, TEAM_PUSH_DUE, PushParams
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.worker import Worker
from agentctx.daemon.log import log
from agentctx.operations import table

FIRST_BACKUP_SECONDS = 5  # After the start, by when a small history has been read.
BACKUP_CHECK_SECONDS = 600
PUSH_CHECK_SECONDS = 30
PUSH_TIMEOUT_SECONDS = 900  # A push that is ended keeps what it has sent.
SKIM_CHECK_SECONDS = 30
FEW_SESSIONS = 5  # So few are likely to be under way, and wait until nothing is being written.
REST_SECONDS = 60


class BackupJob:
    """Backs up the store once a day."""

    def __init__(self, caller: Caller) -> None:
        self.worker = Worker("the backup", partial(table.call, DAILY_BACKUP, NoParams(), caller))
        self._caller, self._not_before = caller, time.monotonic() + FIRST_BACKUP_SECONDS

    def step(self) -> None:
        if done := self.worker.poll():
            log.info("backed up the store", file=done["file"])
        if not self.worker.is_running and time.monotonic() >= self._not_before:
            self._not_before = time.monotonic() + BACKUP_CHECK_SECONDS
            if table.call(BACKUP_DUE, NoParams(), self._caller)["due"]:
                self.worker.start()


class PushJob:
    """Pushes to the team's server when that is due. A stuck server holds up nothing else."""

    def __init__(self, caller: Caller) -> None:
        push = partial(table.call, TEAM_PUSH, PushParams(), caller)
        self.worker = Worker("the push", push, PUSH_TIMEOUT_SECONDS)
        self._caller, self._not_before, self._waiting = caller, 0.0, 0

    def step(self) -> None:
        if (done := self.worker.poll()) and done["requests"]:
            log.info("pushed to the team", requests=done["requests"])
        if done and (waiting := len(done["waiting"])) != self._waiting:
            self._waiting = waiting
            log.info("projects wait for `agentctx team push`", projects=waiting)
        if not self.worker.is_running and time.monotonic() >= self._not_before:
            self._not_before = time.monotonic() + PUSH_CHECK_SECONDS
            if table.call(TEAM_PUSH_DUE, NoParams(), self._caller)["due"]:
                self.worker.start()


class SkimJob:
    """Reads in full what was only skimmed, while new lines are stored as ever."""

    def __init__(self, caller: Caller) -> None:
        self.worker = Worker("the skims", partial(table.call, COMPLETE_SKIMS, NoParams(), caller))
        self._caller, self._not_before = caller, 0.0
        self.is_due = False  # Also while a command's own background reader is at it.

    def step(self) -> None:
        if (left := self.worker.poll()) and not left["due"]:
            self.is_due = False
            log.info("read the rest of the backlog")
        if not self.worker.is_running and time.monotonic() >= self._not_before:
            self._not_before = time.monotonic() + SKIM_CHECK_SECONDS
            self.is_due = table.call(SKIMS_DUE, NoParams(), self._caller)["due"]
            if self.is_due:
                self.worker.start()


class SummaryJob:
    """Keeps sessions' audit figures ready, so that an audit after a large ingest need not wait."""

    def __init__(self, caller: Caller) -> None:
        self.worker = Worker("summaries", partial(table.call, SUMMARISE, SummariseParams(), caller))
        self._caller, self._not_before = caller, 0.0
        self._changed_at: float | None = time.monotonic()

    def step(self, changed: bool, waits: bool = False) -> None:
        """With `waits`, sessions are still being read in full, and nothing is started."""
        now = time.monotonic()
        if changed or waits:
            self._changed_at = now
        try:
            self.worker.poll()
        except AgentctxError:
            self._changed_at = now  # What the worker left is still to do.
            raise
        if waits or self.worker.is_running or self._changed_at is None or now < self._not_before:
            return
        stale = table.call(SUMMARISE, SummariseParams(dry_run=True), self._caller)["sessions"]
        if stale:
            self._not_before = now + REST_SECONDS
        if stale > FEW_SESSIONS or (stale and now - self._changed_at >= REST_SECONDS):
            self.worker.start()
        elif stale:
            return
        self._changed_at = None
