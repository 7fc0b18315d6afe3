"""Pushes to the team's server in a process of its own, so that a stuck server holds up nothing."""

import os
import subprocess
import sys
import time

import structlog

from agentctx.core import caller
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.operations import table

LOOK = 30  # Seconds between two looks at whether a push is due.
PATIENCE = 900  # Seconds. A push that is ended keeps what it has sent.

log = structlog.get_logger()


class Pusher:
    def __init__(self, own: Caller) -> None:
        self._caller = own
        self._worker: subprocess.Popen[str] | None = None
        self._started = self._not_before = 0.0
        self._said = ""

    def step(self) -> None:
        now = time.monotonic()
        if self._worker:
            if self._worker.poll() is not None or now - self._started > PATIENCE:
                self._report(self._worker)
        elif now >= self._not_before:
            self._not_before = now + LOOK
            if table.run("team_push_due", {}, self._caller)["due"]:
                command = [sys.executable, "-P", "-m", __name__]
                self._worker = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
                self._started = now

    def close(self) -> None:
        if self._worker:
            self._worker.kill()
            self._worker.communicate()

    def _report(self, worker: "subprocess.Popen[str]") -> None:
        worker.kill()
        self._worker, said = None, worker.communicate()[0].strip()
        if not worker.returncode:
            if said:
                log.info("pushed to the team", requests=int(said))
        elif said != self._said or not said:
            log.warning("push failed", error=said or f"It ended with status {worker.returncode}.")
        self._said = said


def _work() -> None:
    os.nice(10)
    try:
        print(table.run("team_push", {}, caller.current())["requests"] or "")
    except AgentctxError as error:
        print(error)
        sys.exit(1)


if __name__ == "__main__":
    _work()
