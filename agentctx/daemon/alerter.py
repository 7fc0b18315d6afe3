"""Looks for alerts when the store has changed, and when a cache is about to expire."""

import threading
import time

from agentctx.core import clock
from agentctx.core.caller import Caller
from agentctx.core.folders import Folders
from agentctx.daemon.jobs import JobRunner
from agentctx.daemon.log import log
from agentctx.operations import base
from agentctx.operations.spend.alert_watch import Watch

LONGEST_WAIT = 10.0  # Seconds. A timer stands still while the machine sleeps, and a cache ages.
REST = (0.2, 1.0)  # Seconds between two looks, at least and at most.
SHARE = 0.05  # Of one core, as far as those bounds allow.


class Alerter:
    """Has a thread of its own, so that neither a rule nor a slow desktop holds up an ingest."""

    def __init__(self, caller: Caller, folders: Folders, runner: JobRunner) -> None:
        self._caller, self._folders, self._runner = caller, folders, runner
        self._watch = Watch(runner.run)
        self._changed = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def step(self, changed: bool) -> None:
        if changed:
            self._changed.set()

    def _run(self) -> None:
        while True:
            left = (self._watch.due - clock.now()) / 1000
            if left > 0 and not self._changed.wait(min(left, LONGEST_WAIT)):
                continue
            self._changed.clear()
            started = time.thread_time()
            self._runner.run("alerts", self._look)
            time.sleep(min(max((time.thread_time() - started) / SHARE, REST[0]), REST[1]))

    def _look(self) -> None:
        self._watch.due = clock.FOREVER  # Bad settings must not leave a past time to spin on.
        with base.opened(self._caller, self._folders) as opened:
            for each in self._watch.check(opened):
                alert = each.alert
                log.info("alert", kind=alert.kind, session=alert.session, error=each.error or None)
