"""Whether the daemon is alive, and ending it. A held lock is the only proof of life."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress

from agentctx.client import address
from agentctx.core import locks
from agentctx.core.errors import AgentctxError

PATIENCE = 15  # Seconds.


def pid(home: str) -> int | None:
    path = address.lock_path(home)
    if not os.path.exists(path):
        return None
    with locks.opened(path) as lock:
        for _ in range(100):  # A daemon writes its id just after it has taken the lock.
            if lock.acquire(shared=True):
                break
            if (note := lock.note()).isdigit():
                return int(note)
            time.sleep(0.01)
    return None


def stop(home: str) -> int | None:
    """Returns the id of the process that was stopped."""
    if (running := pid(home)) is None:
        return None
    with suppress(ProcessLookupError):
        os.kill(running, signal.SIGTERM)
    if not eventually(lambda: pid(home) != running):
        raise AgentctxError(
            f"The daemon did not stop within {PATIENCE} s. `kill -9 {running}` is safe: the store "
            "survives it."
        )
    return running


def eventually(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
