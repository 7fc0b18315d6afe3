"""Gets the bridge a connection to an MCP server: the daemon if at all possible, else its own."""

import json
import os
import socket
import sys
from contextlib import suppress
from typing import Any

from agentctx.client import address, life, remote
from agentctx.core import locks
from agentctx.core.caller import Caller

PATIENCE = 10.0  # Seconds. A daemon that its socket has just woken takes a moment.

Link = tuple[socket.socket, set[str]]  # With the names of the tools that are safe to call twice.


def dial(caller: Caller, binding: dict[str, str]) -> Link | None:
    connection = remote.greet(caller, mcp=binding)
    if link := _accepted(connection):
        return link
    if _start_daemon(caller) and (link := _accepted(remote.greet(caller, mcp=binding))):
        return link
    return _private(caller, binding)


def _accepted(connection: socket.socket | None) -> Link | None:
    if connection is None:
        return None
    with suppress(OSError, ValueError, KeyError):
        connection.settimeout(PATIENCE)
        with connection.makefile("rb", buffering=0) as lines:
            read_only = set(json.loads(lines.readline())["read_only"])
        connection.settimeout(None)
        return connection, read_only
    connection.close()
    return None


def _start_daemon(caller: Caller) -> bool:
    """Not if the user stopped it. Of many bridges that find it gone, one starts it."""
    if os.path.exists(address.stopped_path(caller.home)):
        return False
    with suppress(OSError):
        os.makedirs(address.run_folder(caller.home), mode=0o700, exist_ok=True)
        with locks.opened(f"{address.run_folder(caller.home)}/start.lock") as lock:
            life.eventually(lock.acquire)
            if life.pid(caller.home) is None:
                _spawn(caller, "agentctx", "daemon", "start").wait()
            return life.pid(caller.home) is not None
    return False


def _private(caller: Caller, binding: dict[str, str]) -> Link | None:
    """A server of our own, in a child that ends with the connection."""
    ours, theirs = socket.socketpair()
    with theirs, suppress(OSError):
        _spawn(caller, "agentctx.daemon.requests", stdin=theirs)
        ours.sendall(remote.greeting(caller, mcp=binding))
    return _accepted(ours)


def _spawn(caller: Caller, *module: str, stdin: socket.socket | None = None) -> Any:
    """Agents hand us their API keys or strip our variables, so the environment is made afresh."""
    import subprocess

    return subprocess.Popen(
        [sys.executable, "-P", "-m", *module],
        env=life.environment(caller, remembered=True),
        stdin=stdin.fileno() if stdin else subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        cwd="/",
    )
