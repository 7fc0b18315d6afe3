"""Answers one connection: an operation (see `client/remote.py`) or an MCP session."""

import os
import socket
from contextlib import suppress
from typing import Literal

import msgspec

from agentctx.client.remote import encoded
from agentctx.core import caller, settings_loading
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import user_folders
from agentctx.daemon import answers, file_events, log
from agentctx.daemon.report_helper import ReportHelper
from agentctx.operations import table
from agentctx.store.migrations import STEPS


class Binding(msgspec.Struct):
    repo: str
    tools: Literal["core", "all", "lean", "plugin"] = "core"
    pinned: bool = False  # The user has named the repository.


class Greeting(msgspec.Struct):
    caller: Caller
    build: str
    mcp: Binding | None = None
    probe: bool = False


def serve(
    connection: socket.socket,
    pid: int,
    own: Caller,
    build: str,
    under: str | None,
    helper: ReportHelper | None = None,
) -> None:
    """Answer the client whose process is `pid`. One that does not greet gets MCP."""
    connection.settimeout(answers.SILENCE_SECONDS)
    try:
        opening = connection.recv(1 << 16, socket.MSG_PEEK).partition(b"\n")[0]
        if b'"jsonrpc"' in opening and not opening.startswith(b'{"caller"'):
            _serve_mcp(connection, own, Binding(_directory(pid, own)), bool(build))
            return
        greeting = answers.receive(connection, Greeting)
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
            _operate(connection, greeting.caller, helper)
    except EOFError:
        pass
    except AgentctxError as error:
        answers.refuse(connection, error)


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


def _operate(connection: socket.socket, asking: Caller, helper: ReportHelper | None) -> None:
    request = answers.receive(connection, answers.Request)
    if helper and table.is_report(request["op"]):
        helper.hand_over(connection, asking, request)
    elif not _needs_callers_keys(request["op"], asking):
        answers.answer(connection, asking, request)


def _needs_callers_keys(op: str, asking: Caller) -> bool:
    """Return whether the work may use a model, whose keys are in the caller's environment."""
    if not table.may_use_a_model(op):
        return False
    return bool(settings_loading.load(user_folders().settings, asking).models.uses)


if __name__ == "__main__":  # A bridge's own server, with its connection as standard input.
    log.to_standard_error()
    with suppress(OSError, KeyboardInterrupt):
        serve(socket.socket(fileno=0), os.getpid(), caller.current(), "", None)
