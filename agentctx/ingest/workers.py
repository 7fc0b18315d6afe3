"""Spreads a large read over worker processes, which send their batches back through pipes.

A worker whose parent is killed ends at its next write.
"""

import fcntl
import gc
import os
import selectors
import signal
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import IO

import msgspec

from agentctx.core import worker
from agentctx.core.batches import Batch, Task
from agentctx.core.errors import AgentctxError

PIPE = 1 << 20
LOTS = 250  # Their places fit the smallest buffer that a pipe may have.
_PLACE = struct.Struct("QQ")  # Of a lot, in the file of work.
GATHER_SECONDS = 0.002  # Waking for each batch would take the cores from the workers.
_decode = msgspec.msgpack.Decoder(Batch).decode


def read_all(tasks: list[Task], sizes: list[int]) -> Iterator[list[Batch]]:
    """Yield groups of batches as they become ready. One task's batches keep their order."""
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        # Each takes the next lot's place from one pipe, so that all finish together.
        queue, filling = os.pipe()
        stack.callback(os.close, queue)
        lots, work = _lots(sizes), stack.enter_context(tempfile.TemporaryFile())
        with open(filling, "wb") as pipe:
            for lot in lots:
                packed = msgspec.msgpack.encode([(n, tasks[n]) for n in lot])
                pipe.write(_PLACE.pack(work.tell(), work.write(packed)))
        work.flush()
        processes = [_start(stack, queue, work) for _ in range(min(worker.count(), len(lots)))]
        for process in processes:
            assert process.stdout
            selector.register(process.stdout, selectors.EVENT_READ, bytearray())
        while selector.get_map():
            batches: list[Batch] = []
            for key, _ in selector.select():
                if data := os.read(key.fd, PIPE):
                    key.data.extend(data)
                    batches += _frames(key.data)
                else:
                    selector.unregister(key.fileobj)
            yield batches
            time.sleep(GATHER_SECONDS)
        for process in processes:
            if code := process.wait():
                raise AgentctxError(
                    f"A process that was reading transcripts ended with status {code}. What it had "
                    "read is stored; run the command again to go on."
                )


def _lots(sizes: list[int]) -> list[range]:
    """Return runs of neighbouring files, the largest first."""
    step = -(-len(sizes) // LOTS)
    lots = [range(start, min(start + step, len(sizes))) for start in range(0, len(sizes), step)]
    return sorted(lots, key=lambda lot: -sum(sizes[lot.start : lot.stop]))


def _start(stack: ExitStack, queue: int, work: IO[bytes]) -> "subprocess.Popen[bytes]":
    command = worker.command(__name__, str(queue))
    process = subprocess.Popen(command, stdin=work, stdout=subprocess.PIPE, pass_fds=[queue])
    stack.enter_context(process)
    stack.callback(process.kill)
    if sys.platform == "linux" and process.stdout:
        with suppress(OSError):
            fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, PIPE)
    return process


def _frames(buffer: bytearray) -> Iterator[Batch]:
    while len(buffer) >= 4 and len(buffer) >= (end := 4 + int.from_bytes(buffer[:4])):
        yield _decode(buffer[4:end])
        del buffer[:end]


def _work(queue: int) -> None:
    from agentctx.ingest.reader import read

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(100_000)
    with open(sys.stdout.fileno(), "wb", buffering=1 << 16, closefd=False) as pipe:
        while place := os.read(queue, _PLACE.size):
            start, size = _PLACE.unpack(place)
            lot = os.pread(sys.stdin.fileno(), size, start)
            for index, task in msgspec.msgpack.decode(lot, type=list[tuple[int, Task]]):
                for batch in read(index, task):
                    frame = msgspec.msgpack.encode(batch)
                    pipe.write(len(frame).to_bytes(4) + frame)


if __name__ == "__main__":
    _work(int(sys.argv[1]))
