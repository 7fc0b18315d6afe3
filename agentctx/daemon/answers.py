"""Reads a request from a connection, and sends the operation's progress and result."""

import json
import socket
from contextlib import suppress
from typing import Any, TypedDict, TypeVar

import msgspec

from agentctx.client.remote import LARGEST, encoded
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.operations import table

T = TypeVar("T")

SILENCE_SECONDS = 30  # A client's time for a line, until it is known to speak MCP.


class Request(TypedDict):
    op: str
    params: dict[str, Any]


def answer(connection: socket.socket, caller: Caller, request: Request) -> None:
    """Run one operation. After an unexpected failure, the client tries it by itself."""

    def progress(done: int, total: int) -> None:
        with suppress(OSError):  # The reading is worth finishing without the client.
            connection.sendall(encoded({"progress": [done, total]}))

    try:
        result = table.run(request["op"], request["params"], caller, progress)
    except AgentctxError as error:
        refuse(connection, error)
    else:
        connection.sendall(encoded({"result": result}))


def refuse(connection: socket.socket, error: AgentctxError) -> None:
    connection.sendall(encoded({"error": str(error), "usage": isinstance(error, UsageError)}))


def receive(connection: socket.socket, kind: type[T]) -> T:
    """Take exactly one line off the socket, since what follows may be the SDK's to read."""
    line = bytearray()
    while not line.endswith(b"\n") and len(line) < LARGEST:
        if not (waiting := connection.recv(1 << 16, socket.MSG_PEEK)):
            raise EOFError
        line += connection.recv(waiting.find(b"\n") + 1 or len(waiting))
    if line.endswith(b"\n") and len(line) <= LARGEST:
        with suppress(ValueError, RecursionError):
            # Not msgspec's decoder: paths that are not UTF-8 travel as lone surrogates.
            return msgspec.convert(json.loads(line), kind)
    raise UsageError("Expected one line of JSON, of at most 16 MB.")
