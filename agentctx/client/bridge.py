"""Relays MCP between an agent's stdio and the daemon's socket, and hides the daemon's restarts."""

import json
import os
import select
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from agentctx.client import life, remote, uplink
from agentctx.core import caller

ATTEMPTS = 3  # For one request, in case it is the request that brings the server down.
SUSPICION = 5  # Seconds without a reply, after which the daemon is asked for a sign of life.
REPLAY = "agentctx-replayed-handshake"
PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR = -32700, -32600, -32603

Message = dict[str, Any]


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
        self._binding = {"repo": self._caller.absolute(repo or "."), "tools": profile}
        self._link: uplink.Link | None = None
        self._replies = Lines()
        self._open: dict[str | int, tuple[Message, int]] = {}  # With the times that it was sent.
        self._handshake: list[Message] = []

    def run(self) -> None:
        """After the end of input, it still waits for the replies that are owed."""
        requests, reading = Lines(), True
        while reading or self._open:
            sources = [0] * reading + ([self._link[0].fileno()] if self._link else [])
            ready = select.select(sources, [], [], SUSPICION if self._open else None)[0]
            if not ready:
                self._check_pulse()
            elif 0 in ready:
                data = os.read(0, 1 << 16)
                reading = bool(data)
                for line in requests.feed(data or b"\n"):
                    self._from_agent(line)
            else:
                self._from_server()

    def _from_agent(self, line: bytes | None) -> None:
        if line is None:
            _refuse(None, INVALID_REQUEST, "A message may have at most 16 MB.")
        elif line.strip() and (message := _parsed(line)):
            method, params = message.get("method"), message.get("params")
            if method == "initialize":
                # A connection's first request fixes its protocol, and a client may probe first.
                self._handshake = []
                if not self._open:
                    self._hang_up()
            elif method == "notifications/initialized":
                self._handshake[1:] = [message]
            elif method == "notifications/cancelled" and isinstance(params, dict):
                with suppress(TypeError):
                    self._open.pop(params.get("requestId"), None)  # type: ignore[arg-type]
            if method and "id" in message:
                self._request(message, 1)
            else:
                self._send(message)

    def _request(self, message: Message, attempt: int) -> None:
        if self._link is None:
            self._link, self._replies = uplink.dial(self._caller, self._binding), Lines()
            for earlier in self._handshake:
                self._send(earlier)
        if self._link is None:
            text = "agentctx could not start its server. `agentctx doctor` shows why."
            _refuse(message["id"], INTERNAL_ERROR, text)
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
            request, _ = (
                self._open.pop(reply.get("id"), ({}, 0)) if "method" not in reply else ({}, 0)
            )
            if request.get("method") == "initialize" and "result" in reply:
                self._handshake.insert(0, request | {"id": REPLAY})
            _write(line + b"\n")

    def _check_pulse(self) -> None:
        """A long call is fine, but not a daemon that answers nobody. Our own server has no name."""
        with suppress(OSError):
            if self._link and self._link[0].getpeername() and not life.inquire(self._caller):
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
                _refuse(
                    id, INTERNAL_ERROR, "The agentctx daemon stopped during the call. Try again."
                )

    def _hang_up(self) -> None:
        if self._link:
            self._link[0].close()
        self._link = None


def _parsed(line: bytes) -> Message | None:
    """Anything that the server might drop without a reply is refused here."""
    try:
        message = json.loads(line.decode("utf-8-sig"), parse_constant=int)
    except (ValueError, RecursionError):
        _refuse(None, PARSE_ERROR, "Each line must be one JSON value.")
        return None
    id = message.get("id", 0) if isinstance(message, dict) else None
    if type(id) not in (int, str):
        _refuse(None, INVALID_REQUEST, "Expected one JSON-RPC object, with a string or integer id.")
    elif message.get("jsonrpc") != "2.0" or not _has_one_role(message):
        _refuse(message.get("id"), INVALID_REQUEST, "Expected a JSON-RPC 2.0 message.")
    else:
        return dict(message)
    return None


def _has_one_role(message: Message) -> bool:
    method = message.get("method", "a reply")
    roles = message.keys() & {"method", "result", "error"}
    return len(roles) == 1 and isinstance(method, str) and method != ""


def _refuse(id: str | int | None, code: int, text: str) -> None:
    _write(remote.encoded({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": text}}))


def _write(data: bytes) -> None:
    view = memoryview(data)
    while view:
        select.select([], [1], [])  # Node leaves its pipes non-blocking.
        with suppress(BlockingIOError):
            view = view[os.write(1, view) :]


def run(repo: str | None, profile: str) -> None:
    with suppress(BrokenPipeError, KeyboardInterrupt):  # The agent has gone.
        Bridge(repo, profile).run()
