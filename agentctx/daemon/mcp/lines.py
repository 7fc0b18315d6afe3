"""A client's socket, in the shape of the files that the MCP SDK's stdio transport works on."""

import json
from collections import deque
from contextlib import suppress
from typing import Any

import anyio
import anyio.abc
from anyio.streams.buffered import BufferedByteReceiveStream

from agentctx.client import batches
from agentctx.client.bridge import INVALID_REQUEST
from agentctx.client.remote import LARGEST, encoded
from agentctx.daemon.log import log


class Lines:
    """The SDK gets one message at a time, also of a batch."""

    def __init__(self, stream: anyio.abc.SocketStream) -> None:
        self._stream = stream
        self._buffer = BufferedByteReceiveStream(stream)
        self._sending = anyio.Lock()
        self._batches = batches.Batches()
        self._waiting: deque[Any] = deque()

    def __aiter__(self) -> "Lines":
        return self

    async def __anext__(self) -> str:
        while True:
            if not self._waiting:
                self._waiting += self._batches.split(await self._receive())
            if wrong := batches.fault(message := self._waiting.popleft()):
                await self._settle(wrong[0], batches.error(wrong[0], INVALID_REQUEST, wrong[1]))
                continue
            if (id := batches.cancelled(message)) is not None:
                await self._settle(id, None)
            return json.dumps(message)

    async def _receive(self) -> Any:
        try:
            line = await self._buffer.receive_until(b"\n", LARGEST)
            if len(line) >= LARGEST:  # anyio's own check is only as exact as its reads.
                raise anyio.DelimiterNotFound(LARGEST)
            return json.loads(line.decode())
        except (anyio.DelimiterNotFound, ValueError, RecursionError):
            log.warning("ended a connection for something other than a JSON line of at most 16 MB")
            raise StopAsyncIteration from None
        except (anyio.IncompleteRead, anyio.BrokenResourceError):
            raise StopAsyncIteration from None

    async def write(self, text: str) -> None:
        if self._batches and "method" not in (reply := json.loads(text)):
            await self._settle(reply.get("id"), reply)
        else:
            await self._send(text.encode())

    async def _settle(self, id: object, reply: batches.Message | None) -> None:
        if due := self._batches.settle(id, reply):
            await self._send(encoded(due))

    async def _send(self, line: bytes) -> None:
        with suppress(anyio.BrokenResourceError):
            async with self._sending:
                await self._stream.send(line)

    async def flush(self) -> None:
        """Do nothing, as nothing is buffered."""
