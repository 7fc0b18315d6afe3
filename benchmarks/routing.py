"""Routing ten times the log lines may take twelve times as long. Exits 1 if it takes longer."""

import random
import sys
import time
from itertools import pairwise

from measure import Scorecard

from agentctx.core.conversation import Conversation, Entry
from agentctx.core.events import Call
from agentctx.core.masking import masked
from agentctx.router import ContextBlock, RouterConfig, anchors, handoff, route_blocks

SIZES = 400, 4000, 40_000
# Each of these, repeated, offers a pattern thousands of starts and no end.
PIECES = "key=", "password=", "a/B ", "C:\\", "--a=(", "1,", "a::", "${A:"


def log(lines, rng):
    return "\n".join(
        f"2025-03-01T10:{n % 60:02}:00Z INFO the worker finished request {rng.getrandbits(64):016x}"
        f" for /srv/shop/orders/{rng.randrange(500)}.json and went on with the next one"
        for n in range(lines)
    )


def seconds(lines, images):
    """Of the processor, the least of five runs. Each has a new log, as values are memoised."""
    rng, runs = random.Random(f"{lines} {images}"), []
    for _ in range(5):
        blocks = [ContextBlock("log", "tool", "tool_result", log(lines, rng), 9)]
        started = time.process_time()
        route_blocks(blocks, RouterConfig(vision_allowed=images)).text()
        runs.append(time.process_time() - started)
    return min(runs)


def repeated(piece):
    """Processor seconds to find the values in 200 KB of it, and to mask that."""
    text, started = piece * (200_000 // len(piece)), time.process_time()
    anchors.find(text)
    masked(text)
    return time.process_time() - started


def handoff_seconds(failures):
    """Processor seconds for the brief of a session in which so many tests fail and then pass."""
    entries = []
    for n in range(failures):
        for flag in ("", " -x"):
            call = Call(0, 0, n, "Bash", "shell", command=f"pytest tests/test_{n}.py{flag}")
            entries.append(Entry("tool", "done", n, call, failed=not flag))
    started = time.process_time()
    handoff.brief(Conversation("claude", "s1", "/work", entries))
    return time.process_time() - started


def main():
    card = Scorecard()
    for images, name in (False, "without images"), (True, "with images"):
        for (few, quick), (many, slow) in pairwise((n, seconds(n, images)) for n in SIZES):
            card.add(
                f"{many:,} lines against {few:,}, {name}", slow / quick, "x", 12, f"{slow:.2f} s"
            )
    few, many = handoff_seconds(750), handoff_seconds(3000)
    card.add("a handoff of 3,000 failures against 750", many / few, "x", 6, f"{many:.2f} s")
    slowest, piece = max((repeated(piece), piece) for piece in PIECES)
    card.add("200 KB of one piece, repeated", slowest, " s", 2, repr(piece))
    return card.missed


if __name__ == "__main__":
    sys.exit(main())
