"""Runs an operation in a process of its own, so that the daemon stays small and answers."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from typing import IO, Any

from agentctx.core import caller
from agentctx.core.errors import AgentctxError
from agentctx.operations import table


class WorkerJob:
    """One operation, run at most once at a time. It ends with the daemon, however that ends."""

    def __init__(self, op: str, timeout: float = float("inf")) -> None:
        self._op, self._timeout = op, timeout
        self._running: tuple[subprocess.Popen[bytes], IO[bytes]] | None = None
        self._deadline = 0.0

    @property
    def is_running(self) -> bool:
        return self._running is not None

    def start(self) -> None:
        answer = tempfile.TemporaryFile()  # noqa: SIM115
        command = [sys.executable, "-P", "-m", __name__, self._op]
        self._running = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=answer), answer
        self._deadline = time.monotonic() + self._timeout

    def poll(self) -> dict[str, Any] | None:
        """Its result, once, when it is back. Its failure is raised here."""
        if self._running is None:
            return None
        process, answer = self._running
        if process.poll() is None:
            if time.monotonic() < self._deadline:
                return None
            self.close()
            raise AgentctxError(f"The worker for {self._op} was ended after {self._timeout:g} s.")
        answer.seek(0)
        said = answer.read()
        self.close()
        if process.returncode:
            why = said.decode(errors="replace").strip()
            ended = f"The worker for {self._op} ended with status {process.returncode}."
            raise AgentctxError(why or ended)
        return dict(json.loads(said))

    def close(self) -> None:
        if self._running:
            (process, answer), self._running = self._running, None
            with process, answer:
                process.kill()


def _work(op: str) -> None:
    def outlive_nobody() -> None:
        os.read(0, 1)  # Only the daemon holds the pipe's other end.
        os._exit(1)

    threading.Thread(target=outlive_nobody, daemon=True).start()
    os.nice(10)
    try:
        print(json.dumps(table.run(op, {}, caller.current())))
    except (AgentctxError, OSError) as error:
        print(error)
        sys.exit(1)


if __name__ == "__main__":
    _work(sys.argv[1])
