"""Asks the daemon to run an operation.

Each side sends JSON lines. The client greets with `{caller, build}` and then sends
`{op, params}`. The daemon answers the greeting with `{accepted, under, build, store, format}` at
once, then sends any number of `{progress}`, then `{result}` or `{error, usage}`. After a greeting
with `mcp`, the connection carries MCP instead. After one with `probe`, the daemon says what it
sees, for `doctor`.
"""

import _socket
import json
import os
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, Any, TypeVar

from agentctx.client import address
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.version import build

if TYPE_CHECKING:
    import socket  # A command does without it: its enums take a tenth of a served one's time.

S = TypeVar("S", bound=_socket.socket)

LARGEST = 16 << 20  # Bytes in a message to the daemon.
GREETING = 2.0  # Seconds. A daemon that is slower to say yes is treated as absent.


def connect(home: str) -> "socket.socket | None":
    import socket

    return _connected(home, socket.socket)


def _connected(home: str, kind: type[S]) -> S | None:
    path = address.socket_path(home)
    if not address.is_private(os.path.dirname(path)):
        return None
    connection = kind(_socket.AF_UNIX)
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


def greet(caller: Caller, **more: Any) -> "socket.socket | None":
    """Return a connection on which the daemon has been told who is calling."""
    if (connection := connect(caller.home)) is not None:
        try:
            connection.sendall(greeting(caller, **more))
            return connection
        except OSError:
            connection.close()
    return None


def ask(
    caller: Caller,
    op: str,
    params: dict[str, Any],
    progress: Callable[[int, int], None],
    meanwhile: Callable[[], object],
) -> dict[str, Any] | None:
    """Return the operation's result, or None if no daemon takes it, or it dies meanwhile."""
    if (connection := _connected(caller.home, _socket.socket)) is None:
        return None
    try:
        with closing(connection), open(connection.fileno(), "rb", closefd=False) as lines:
            connection.sendall(greeting(caller) + encoded({"op": op, "params": params}))
            meanwhile()
            connection.recv(1, _socket.MSG_PEEK)  # Only the greeting's answer has a time limit.
            connection.settimeout(None)
            for reply in map(json.loads, lines):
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
