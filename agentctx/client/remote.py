"""Asks the daemon to run an operation.

Each side sends JSON lines. The client greets with `{caller, build}` and then sends
`{op, params}`. The daemon answers the greeting with `{accepted, under, build, store, format}` at
once, then sends any number of `{progress}`, then `{result}` or `{error, usage}`. After a greeting
with `mcp`, the connection carries MCP instead. After one with `probe`, the daemon says what it
sees, for `doctor`.
"""

import json
import os
import socket
from collections.abc import Callable
from typing import Any

from agentctx.client import address
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.version import build

LARGEST = 16 << 20  # Bytes in a message to the daemon.
GREETING = 2.0  # Seconds. A daemon that is slower to say yes is treated as absent.


def connect(home: str) -> socket.socket | None:
    path = address.socket_path(home)
    if not address.is_private(os.path.dirname(path)):
        return None
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(GREETING)
    try:
        connection.connect(path)
    except OSError:
        connection.close()
        return None
    return connection


def is_listening(home: str) -> bool:
    if connection := connect(home):
        connection.close()
    return connection is not None


def greeting(caller: Caller, **more: Any) -> bytes:
    return encoded({"caller": caller, "build": build(), **more})


def greet(caller: Caller, **more: Any) -> socket.socket | None:
    """Return a connection on which the daemon has been told who is calling."""
    if (connection := connect(caller.home)) is not None:
        try:
            connection.sendall(greeting(caller, **more))
            return connection
        except OSError:
            connection.close()
    return None


def ask(
    connection: socket.socket,
    op: str,
    params: dict[str, Any],
    progress: Callable[[int, int], None],
    meanwhile: Callable[[], object],
) -> dict[str, Any] | None:
    """Return the operation's result, or None if the daemon declines or dies meanwhile."""
    try:
        with connection, connection.makefile("rb") as lines:
            connection.sendall(encoded({"op": op, "params": params}))
            meanwhile()
            for reply in map(json.loads, lines):
                connection.settimeout(None)
                if "progress" in reply:
                    progress(*reply["progress"])
                elif "result" in reply:
                    return dict(reply["result"])
                elif "error" in reply:
                    raise (UsageError if reply["usage"] else AgentctxError)(reply["error"])
    except (OSError, ValueError):
        pass
    return None


def encoded(message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"
