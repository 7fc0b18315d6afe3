"""Gets the bridge a connection to an MCP server: the daemon if at all possible, else its own."""

import json
import os
import socket
import sys
from contextlib import suppress
from typing import Any

from agentctx.client import address, daemon_process, remote
from agentctx.core import locks
from agentctx.core.caller import Caller

ATTEMPTS = 4
PRIVATE = "AGENTCTX_MCP_PRIVATE"  # `doctor` sets it, so that its trial starts no daemon.
TIMEOUT_SECONDS = 10.0  # A daemon that its socket has just woken takes a moment.

Link = tuple[socket.socket, set[str]]  # With the names of the tools that are safe to call twice.


def connect(caller: Caller, binding: dict[str, object]) -> Link | None:
    with suppress(TimeoutError):  # A daemon that is stuck would be so again.
        for _ in range(0 if caller.env.get(PRIVATE) else ATTEMPTS):
            if link := _accepted(remote.greet(caller, mcp=binding), TIMEOUT_SECONDS):
                return link
            if not _start_daemon(caller):
                break
    with suppress(TimeoutError):
        return _private(caller, binding)
    return None


def _accepted(connection: socket.socket | None, seconds: float) -> Link | None:
    if connection is None:
        return None
    try:
        connection.settimeout(seconds)
        with connection.makefile("rb", buffering=0) as lines:
            read_only = set(json.loads(lines.readline())["read_only"])
    except (OSError, ValueError, KeyError) as error:
        connection.close()
        if isinstance(error, TimeoutError):
            raise
        return None
    connection.settimeout(None)
    return connection, read_only


def _start_daemon(caller: Caller) -> bool:
    """Start the daemon unless the user stopped it, and return whether it runs.

    Of many bridges that find it gone, one starts it.
    """
    home = caller.home
    with suppress(OSError):
        os.makedirs(address.run_folder(home), mode=0o700, exist_ok=True)
        with locks.opened(f"{address.run_folder(home)}/start.lock") as lock:
            lock.wait()
            # One that is dying, or just starting, holds its lock without listening.
            daemon_process.eventually(
                lambda: daemon_process.pid(home) is None or remote.is_listening(home), 3
            )
            if daemon_process.pid(home) is None and not os.path.exists(address.stopped_path(home)):
                _spawn(caller, "agentctx", "daemon", "start").wait()
            return daemon_process.pid(home) is not None
    return False


def _private(caller: Caller, binding: dict[str, object]) -> Link | None:
    """Return a link to a server of our own, in a child that ends with the connection."""
    ours, theirs = socket.socketpair()
    with theirs, suppress(OSError):
        _spawn(caller, "agentctx.daemon.requests", stdin=theirs)
        ours.sendall(remote.greeting(caller, mcp=binding))
    return _accepted(ours, 6 * TIMEOUT_SECONDS)


def _spawn(caller: Caller, *module: str, stdin: socket.socket | None = None) -> Any:
    """Start a module in a fresh environment: agents hand us API keys, or strip ours."""
    import subprocess

    return subprocess.Popen(
        [sys.executable, "-P", "-m", *module],
        env=daemon_process.environment(caller, remembered=True),
        stdin=stdin.fileno() if stdin else subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        cwd="/",
    )
