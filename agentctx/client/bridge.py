"""Relays MCP between an agent's stdio and the daemon's socket, and hides the daemon's restarts."""

import json
import os
import select
from collections.abc import Iterator
from contextlib import suppress

from agentctx.client import batches, daemon_process, mcp_connection, remote
from agentctx.client.batches import Message
from agentctx.core import caller

ATTEMPTS = 3  # For one request, in case it is the request that brings the server down.
ALIVE_CHECK_SECONDS = 5  # After so long without a reply, the daemon is asked for a sign of life.
WORKSPACE = "${workspaceFolder}"  # Cursor fills it in, unless no folder is open.
REPLAY = "agentctx-replayed-handshake"
PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR = -32700, -32600, -32603


class Lines:
    """Splits a stream into lines. One that is over the limit comes out as None."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._overflowed = False

    def feed(self, data: bytes) -> Iterator[bytes | None]:
        *ends, rest = data.split(b"\n")
        for end in ends:
            line = bytes(self._buffer + end)
            yield None if self._overflowed or len(line) >= remote.LARGEST else line
            self._buffer, self._overflowed = bytearray(), False
        self._buffer += rest
        if len(self._buffer) >= remote.LARGEST:
            self._buffer, self._overflowed = bytearray(), True


class Bridge:
    def __init__(self, repo: str | None, profile: str) -> None:
        self._caller = caller.current()
        folder, pinned = self._caller.absolute(repo or "."), repo is not None
        self._binding: dict[str, object] = {"repo": folder, "tools": profile, "pinned": pinned}
        self._batches = batches.Batches()
        self._link: mcp_connection.Link | None = None
        self._replies = Lines()
        self._open: dict[str | int, tuple[Message, int]] = {}  # With the times that it was sent.
        self._handshake: list[Message] = []

    def run(self) -> None:
        """Relay messages until the input has ended and every reply that is owed has come."""
        requests, reading = Lines(), True
        while reading or self._open:
            sources = [0] if reading else []
            sources += [self._link[0].fileno()] if self._link else []
            ready = select.select(sources, [], [], ALIVE_CHECK_SECONDS if self._open else None)[0]
            if not ready:
                self._check_alive()
            elif 0 in ready:
                data = os.read(0, 1 << 16)
                reading = bool(data)
                for line in requests.feed(data or b"\n"):
                    self._from_agent(line)
            else:
                self._from_server()

    def _from_agent(self, line: bytes | None) -> None:
        """Relay one line. Refuse anything that the server might drop without a reply."""
        if line is None:
            self._refuse(None, INVALID_REQUEST, "A message may have at most 16 MB.")
        elif line.strip():
            try:
                received = json.loads(line.decode("utf-8-sig"), parse_constant=int)
            except (ValueError, RecursionError):
                self._refuse(None, PARSE_ERROR, "Each line must be one JSON value.")
                return
            for message in self._batches.split(received):
                if wrong := batches.fault(message):
                    self._refuse(wrong[0], INVALID_REQUEST, wrong[1])
                else:
                    self._relay(message)

    def _relay(self, message: Message) -> None:
        method = message.get("method")
        if method == "initialize":
            # A connection's first request fixes its protocol, and a client may probe first.
            self._handshake = []
            if not self._open:
                self._hang_up()
        elif method == "notifications/initialized":
            self._handshake[1:] = [message]
        elif (id := batches.cancelled(message)) is not None:
            self._open.pop(id, None)
            self._answer(id, None)
        if method and "id" in message:
            self._request(message, 1)
        else:
            self._send(message)

    def _refuse(self, id: str | int | None, code: int, text: str) -> None:
        self._answer(id, batches.error(id, code, text))

    def _answer(self, id: object, reply: Message | None) -> None:
        if due := self._batches.settle(id, reply):
            _write(remote.encoded(due))

    def _request(self, message: Message, attempt: int) -> None:
        if self._link is None:
            self._link, self._replies = mcp_connection.connect(self._caller, self._binding), Lines()
            for earlier in self._handshake:
                self._send(earlier)
        if self._link is None:
            text = "agentctx could not start its server. `agentctx doctor` shows why."
            self._refuse(message["id"], INTERNAL_ERROR, text)
            return
        self._open[message["id"]] = message, attempt
        self._send(message)

    def _send(self, message: Message) -> None:
        if self._link:
            with suppress(OSError):  # Reading will find the connection closed.
                text = json.dumps(message, ensure_ascii=False, separators=(",", ":"))
                self._link[0].sendall(text.encode(errors="replace") + b"\n")

    def _from_server(self) -> None:
        data = b""
        with suppress(OSError):
            data = self._link[0].recv(1 << 16) if self._link else b""
        if not data:
            self._recover()
        for line in filter(None, self._replies.feed(data)):
            reply = json.loads(line)
            if reply.get("id") == REPLAY:
                continue
            is_reply = "method" not in reply
            request = self._open.pop(reply.get("id"), ({}, 0))[0] if is_reply else {}
            if request.get("method") == "initialize" and "result" in reply:
                self._handshake.insert(0, request | {"id": REPLAY})
            if self._batches and is_reply:
                self._answer(reply.get("id"), reply)
            else:
                _write(line + b"\n")

    def _check_alive(self) -> None:
        """Reconnect if the daemon answers nobody. A bridge's own server has no socket name."""
        with suppress(OSError):
            is_daemon = self._link and self._link[0].getpeername()
            if is_daemon and not daemon_process.inquire(self._caller):
                self._recover()

    def _recover(self) -> None:
        """Ask again where that is harmless. Any other call may already have had its effect."""
        read_only = self._link[1] if self._link else set()
        self._hang_up()
        interrupted, self._open = self._open, {}
        for id, (message, attempt) in interrupted.items():
            params = message.get("params")
            tool = str(params.get("name")) if isinstance(params, dict) else ""
            if attempt < ATTEMPTS and (message["method"] != "tools/call" or tool in read_only):
                self._request(message, attempt + 1)
            else:
                self._refuse(
                    id, INTERNAL_ERROR, "The agentctx daemon stopped during the call. Try again."
                )

    def _hang_up(self) -> None:
        if self._link:
            self._link[0].close()
        self._link = None


def _write(data: bytes) -> None:
    view = memoryview(data)
    while view:
        select.select([], [1], [])  # Node leaves its pipes non-blocking.
        with suppress(BlockingIOError):
            view = view[os.write(1, view) :]


def run(repo: str | None, profile: str) -> None:
    with suppress(BrokenPipeError, KeyboardInterrupt):  # The agent has gone.
        Bridge(repo, profile).run()
