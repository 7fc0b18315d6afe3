"""Asks the daemon to run an operation.

Each side sends JSON lines. The request is `{op, params, caller, build}`. The daemon answers
`{accepted}` at once, then any number of `{progress}`, then `{result}` or `{error, usage}`.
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


def ask(
    op: str, params: dict[str, Any], caller: Caller, progress: Callable[[int, int], None]
) -> dict[str, Any] | None:
    """None if there is no daemon, if it declines, or if it dies before it has answered."""
    if (connection := connect(caller.home)) is None:
        return None
    request = {"op": op, "params": params, "caller": caller, "build": build()}
    try:
        with connection, connection.makefile("rb") as lines:
            connection.sendall(json.dumps(request).encode() + b"\n")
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
