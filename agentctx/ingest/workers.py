"""Spreads a large read over worker processes, which send their batches back through pipes.

They are started afresh, because forking the daemon's threads is unsafe. A worker whose parent is
killed ends at its next write.
"""

import fcntl
import gc
import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress

import msgspec

from agentctx.core.batches import Batch, Task
from agentctx.core.errors import AgentctxError
from agentctx.core.machine import workers

PIPE = 1 << 20
LOTS = 250  # Their numbers fit the smallest buffer that a pipe may have.
GATHER = 0.002  # Seconds. Waking for each batch would take the cores from the workers.
_decode = msgspec.msgpack.Decoder(Batch).decode


def read_all(tasks: list[Task], sizes: list[int]) -> Iterator[list[Batch]]:
    """Groups of batches as they become ready. Those of one task keep their order."""
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        # Each takes the next lot's number from one pipe, so that all finish together.
        lots = _lots(sizes)
        queue, filling = os.pipe()
        stack.callback(os.close, queue)
        with open(filling, "wb") as pipe:
            pipe.write(b"".join(number.to_bytes(2) for number in range(len(lots))))
        processes = [_start(stack, queue) for _ in range(min(workers(), len(lots)))]
        work = msgspec.msgpack.encode([[(n, tasks[n]) for n in lot] for lot in lots])
        for process in processes:
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.write(work)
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
            time.sleep(GATHER)
        for process in processes:
            if code := process.wait():
                raise AgentctxError(
                    f"A process that was reading transcripts ended with status {code}. What it had "
                    "read is stored; run the command again to go on."
                )


def _lots(sizes: list[int]) -> list[range]:
    """Runs of neighbouring files, the largest first."""
    step = -(-len(sizes) // LOTS)
    lots = [range(start, min(start + step, len(sizes))) for start in range(0, len(sizes), step)]
    return sorted(lots, key=lambda lot: -sum(sizes[lot.start : lot.stop]))


def _start(stack: ExitStack, queue: int) -> "subprocess.Popen[bytes]":
    # -P keeps the current directory, which may be anyone's clone, off the import path.
    command = [sys.executable, "-P", "-m", __name__, str(queue)]
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, pass_fds=[queue]
    )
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
    lots = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=list[list[tuple[int, Task]]])
    with open(sys.stdout.fileno(), "wb", buffering=1 << 16, closefd=False) as pipe:
        while number := os.read(queue, 2):
            for index, task in lots[int.from_bytes(number)]:
                for batch in read(index, task):
                    frame = msgspec.msgpack.encode(batch)
                    pipe.write(len(frame).to_bytes(4) + frame)


if __name__ == "__main__":
    _work(int(sys.argv[1]))
