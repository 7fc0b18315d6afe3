"""Answers audits and their like in a process of its own, which ends once nobody asks any more.

Their code and their sums would double the daemon's size, and Python gives little memory back. The
client's connection is handed over whole. If the helper fails, the client does the work by itself.
"""

import gc
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from agentctx.client.remote import encoded
from agentctx.core import caller, price_list, worker
from agentctx.core.caller import Caller
from agentctx.core.folders import user_folders
from agentctx.daemon import answers, memory

LINGER_SECONDS = 300  # An audit is often followed by a look at its details, or by a fix.
SILENCE_SECONDS = 5  # In which the helper must start, and take a connection.


class ReportHelper:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def hand_over(
        self, connection: socket.socket, asking: Caller, request: answers.Request
    ) -> None:
        """Give the connection to the helper. One that does not take it is ended."""
        self.step()
        with self._lock:
            _, link = self._running = self._running or _start()
            with suppress(OSError):
                socket.send_fds(link, [b"."], [connection.fileno()])
                link.sendall(encoded([asking, request]))
                if link.recv(1):
                    return
            self.close()

    def step(self) -> None:
        """Let go of a helper that has ended."""
        if self._lock.acquire(blocking=False):
            if self._running and self._running[0].poll() is not None:
                self.close()
            self._lock.release()

    def close(self) -> None:
        running, self._running = self._running, None
        if running:
            with running[0] as process, running[1]:
                process.kill()


def _start() -> tuple["subprocess.Popen[bytes]", socket.socket]:
    ours, theirs = socket.socketpair()
    ours.settimeout(SILENCE_SECONDS)
    with theirs:
        command = worker.command(__name__)
        return subprocess.Popen(command, stdin=theirs.fileno(), start_new_session=True), ours


def serve(link: socket.socket, linger: float, at_rest: Callable[[], None] = lambda: None) -> None:
    """Answer each connection that comes over the link, until the daemon ends or it is long idle."""
    busy: list[threading.Thread] = []
    idle_since = time.monotonic()
    while time.monotonic() - idle_since < linger:
        link.settimeout(min(linger, memory.TRIM_SECONDS))
        try:
            _, handed, *_ = socket.recv_fds(link, 1, 1)
        except TimeoutError:
            at_rest()
        else:
            if not handed:
                return
            link.settimeout(None)
            asked = answers.receive(link, tuple[Caller, answers.Request])
            link.sendall(b".")
            busy.append(threading.Thread(target=_answer, args=[handed[0], *asked], daemon=True))
            busy[-1].start()
        if busy:
            busy, idle_since = list(filter(threading.Thread.is_alive, busy)), time.monotonic()


def _answer(descriptor: int, asking: Caller, request: answers.Request) -> None:
    os.set_inheritable(descriptor, False)
    with suppress(OSError), socket.socket(fileno=descriptor) as connection:
        connection.settimeout(answers.SILENCE_SECONDS)
        answers.answer(connection, asking, request)


if __name__ == "__main__":
    from agentctx.ingest import watched

    gc.set_threshold(20_000)  # As for a command.
    price_list.keep_copies(user_folders().prices)
    watched.go_by_events(caller.current(), doubt_every=LINGER_SECONDS)
    serve(socket.socket(fileno=sys.stdin.fileno()), LINGER_SECONDS, memory.Trimmer().step)
    os._exit(0)  # Work that is under way is nobody's now, and a kill loses nothing.
