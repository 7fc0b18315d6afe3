"""Answers one connection: an operation (see `client/remote.py`) or an MCP session."""

import json
import os
import socket
import sys
from contextlib import suppress
from typing import Any, Literal, TypeVar

import msgspec
import structlog

from agentctx.client.remote import LARGEST, encoded
from agentctx.core import caller, settings
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.folders import user_folders
from agentctx.daemon import file_events
from agentctx.operations import table
from agentctx.store.migrations import STEPS

T = TypeVar("T")

SILENCE_SECONDS = 30  # A client's time for a line, until it is known to speak MCP.


class Binding(msgspec.Struct):
    repo: str
    tools: Literal["core", "all", "lean", "plugin"] = "core"
    pinned: bool = False  # The user has named the repository.


class Greeting(msgspec.Struct):
    caller: Caller
    build: str
    mcp: Binding | None = None
    probe: bool = False


class Request(msgspec.Struct):
    op: str
    params: dict[str, Any]


def serve(connection: socket.socket, pid: int, own: Caller, build: str, under: str | None) -> None:
    """Answer the client whose process is `pid`. One that does not greet gets MCP."""
    connection.settimeout(SILENCE_SECONDS)
    try:
        opening = connection.recv(1 << 16, socket.MSG_PEEK).partition(b"\n")[0]
        if b'"jsonrpc"' in opening and not opening.startswith(b'{"caller"'):
            _serve_mcp(connection, own, Binding(_directory(pid, own)), bool(build))
            return
        greeting = _next(connection, Greeting)
        if binding := greeting.mcp:
            from agentctx.daemon.mcp.tools import TOOLS

            safe = [name for name, tool in TOOLS.items() if tool.read_only]
            connection.sendall(encoded({"accepted": True, "read_only": safe}))
            _serve_mcp(connection, own, binding, bool(build))
            return
        accepted = greeting.build == build and greeting.caller.locations() == own.locations()
        store = {"store": own.store() or str(user_folders().store), "format": len(STEPS)}
        connection.sendall(encoded({"accepted": accepted, "under": under, "build": build} | store))
        if greeting.probe:
            from agentctx.operations.doctor import daemon_probe

            connection.sendall(
                encoded(daemon_probe.what_it_sees(own, user_folders(), dict(file_events.UNWATCHED)))
            )
        elif accepted:
            _operate(connection, greeting)
    except EOFError:
        pass
    except AgentctxError as error:
        connection.sendall(encoded({"error": str(error), "usage": isinstance(error, UsageError)}))


def _serve_mcp(connection: socket.socket, own: Caller, binding: Binding, followed: bool) -> None:
    """Serve MCP with the daemon's own environment, as agents strip their children's."""
    from agentctx.daemon.mcp import server  # The SDK takes 30 MB, so it waits for a client.

    bound = own._replace(cwd=binding.repo)
    server.serve(connection, bound, binding.tools, followed, binding.pinned)


def _directory(pid: int, own: Caller) -> str:
    import psutil

    with suppress(psutil.Error, OSError):
        return (pid and psutil.Process(pid).cwd()) or own.home
    return own.home


def _operate(connection: socket.socket, greeting: Greeting) -> None:
    """Run one operation. After an unexpected failure, the client tries it by itself."""

    def progress(done: int, total: int) -> None:
        with suppress(OSError):  # The reading is worth finishing without the client.
            connection.sendall(encoded({"progress": [done, total]}))

    request = _next(connection, Request)
    # A model's keys are in the caller's environment, so it is left to do such work itself.
    if (
        table.may_use_a_model(request.op)
        and settings.load(user_folders().settings, greeting.caller).models.uses
    ):
        return
    result = table.run(request.op, request.params, greeting.caller, progress)
    connection.sendall(encoded({"result": result}))


def _next(connection: socket.socket, kind: type[T]) -> T:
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


if __name__ == "__main__":  # A bridge's own server, with its connection as standard input.
    structlog.configure(logger_factory=structlog.PrintLoggerFactory(sys.stderr))
    with suppress(OSError, KeyboardInterrupt):
        serve(socket.socket(fileno=0), os.getpid(), caller.current(), "", None)
