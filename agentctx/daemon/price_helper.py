"""Asks the price library in a process that soon ends, as it would add 16 MB to the daemon."""

import subprocess
import sys
import threading
import time
from contextlib import suppress

import msgspec

from agentctx.core import price_list, worker
from agentctx.core.rates import Listed

LINGER_SECONDS = 2  # Models come in groups, and a start takes half a second.


class PriceHelper:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._asked_at = 0.0

    def listed(self, name: str) -> Listed:
        """Return the model's prices. If the helper fails, this process loads the library."""
        if "genai_prices" not in sys.modules:
            with self._lock:
                with suppress(OSError, ValueError, msgspec.DecodeError):
                    return self._ask(name)
                self._end()
        return price_list.from_library(name)

    def step(self) -> None:
        """End the helper if it has had no question for a while."""
        if self._lock.acquire(blocking=False):
            if time.monotonic() - self._asked_at > LINGER_SECONDS:
                self._end()
            self._lock.release()

    def _ask(self, name: str) -> Listed:
        process = self._process = self._process or subprocess.Popen(
            worker.command("agentctx.core.price_library"),  # It ends with its input.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        process.stdin.write(msgspec.json.encode(name) + b"\n")
        process.stdin.flush()
        answer, self._asked_at = process.stdout.readline(), time.monotonic()
        return msgspec.json.decode(answer, type=Listed)

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()
