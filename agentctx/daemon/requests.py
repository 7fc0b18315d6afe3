"""Answers one connection. `client/remote.py` describes the exchange."""

import json
import socket
from contextlib import suppress
from typing import Any, BinaryIO, TypeVar

import msgspec

from agentctx.client.remote import encoded
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.folders import user_folders
from agentctx.operations import table
from agentctx.operations.context import opened

T = TypeVar("T")

LARGEST = 16 << 20
SILENCE = 30  # Seconds that a client may take over a line.


class Greeting(msgspec.Struct):
    caller: Caller
    build: str
    catch_up: bool = False


class Request(msgspec.Struct):
    op: str
    params: dict[str, Any]


def serve(connection: socket.socket, own: Caller, build: str) -> None:
    connection.settimeout(SILENCE)
    try:
        with connection.makefile("rb") as lines:
            greeting = _next(lines, Greeting)
            accepted = greeting.build == build and greeting.caller.locations() == own.locations()
            connection.sendall(encoded({"accepted": accepted}))
            if accepted:
                _operate(connection, lines, greeting)
    except EOFError:
        pass
    except AgentctxError as error:
        connection.sendall(encoded({"error": str(error), "usage": isinstance(error, UsageError)}))


def _operate(connection: socket.socket, lines: BinaryIO, greeting: Greeting) -> None:
    """If it fails unexpectedly, the client gets no answer and tries the operation itself."""

    def progress(done: int, total: int) -> None:
        with suppress(OSError):  # The reading is worth finishing without the client.
            connection.sendall(encoded({"progress": [done, total]}))

    with opened(greeting.caller, user_folders(), progress) as context:
        if greeting.catch_up:
            context.catch_up()
        request = _next(lines, Request)
        result = table.perform(context, request.op, request.params)
    connection.sendall(encoded({"result": result}))


def _next(lines: BinaryIO, kind: type[T]) -> T:
    if not (line := lines.readline(LARGEST)):
        raise EOFError
    try:
        # Not msgspec's decoder: paths that are not UTF-8 travel as lone surrogates.
        return msgspec.convert(json.loads(line), kind)
    except (ValueError, RecursionError):
        raise UsageError("Expected one line of JSON, of at most 16 MB.") from None
