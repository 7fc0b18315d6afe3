"""Answers one connection. `client/remote.py` describes the exchange."""

import json
import socket
from contextlib import suppress
from typing import Any

import msgspec
import structlog

from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.operations import table

LARGEST = 16 << 20
SILENCE = 30  # Seconds that a client may take over its first line.

log = structlog.get_logger()


class Request(msgspec.Struct):
    op: str
    params: dict[str, Any]
    caller: Caller
    build: str


def serve(connection: socket.socket, own: Caller, build: str) -> None:
    def send(**reply: Any) -> None:
        connection.sendall(json.dumps(reply).encode() + b"\n")

    def progress(done: int, total: int) -> None:
        with suppress(OSError):  # The reading is worth finishing without the client.
            send(progress=[done, total])

    connection.settimeout(SILENCE)
    with connection.makefile("rb") as lines:
        line = lines.readline(LARGEST)
    if not line:
        return
    try:
        # Not msgspec's decoder: paths that are not UTF-8 travel as lone surrogates.
        request = msgspec.convert(json.loads(line), Request)
    except (ValueError, RecursionError):
        send(error="Expected one line of JSON, of at most 16 MB.", usage=True)
        return
    if request.build != build or request.caller.locations() != own.locations():
        send(accepted=False)
        return
    send(accepted=True)
    try:
        result = table.run(request.op, request.params, request.caller, progress)
    except AgentctxError as error:
        send(error=str(error), usage=isinstance(error, UsageError))
    except Exception:
        log.exception("an operation failed", op=request.op)  # The client will try it itself.
    else:
        send(result=result)
