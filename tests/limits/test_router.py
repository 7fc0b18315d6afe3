"""The router's input of 200 MB, through the real command, with its memory and time capped.

Most of each input is not text to route, as 200 MB of that takes minutes.
"""

import json
import resource
import sys

import pytest

from agentctx.ingest.transcript import zstd
from tests.support.transcripts import Claude, jsonl

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS"),
]
LIMIT = 200_000_000
RULE = "Keep the lid."


def route(home, source, megabytes, code):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    return home.cli("route", source, "--out", "out", code=code, preexec_fn=cap).stderr


def blocks(home, size):
    return home.write("in.json", json.dumps([{"content": RULE}]).encode().ljust(size))


def session(size):
    """Bookkeeping, and then the message that matters."""
    chat = Claude("abc123").prompt().reply().prompt(RULE)
    record = jsonl([{"type": "progress", "sessionId": "abc123", "data": "x" * 100_000}])
    whole, rest = divmod(size - len(chat.data), len(record))
    return jsonl(chat.lines[:-1]) + record * whole + b" " * rest + jsonl(chat.lines[-1:])


def transcript(home, size):
    return home.write("in.jsonl", session(size))


def compressed(home, size):
    return home.write("in.jsonl.zst", zstd().compress(session(size)))


def named(home, size):
    home.write(Claude("abc123").name, session(size))
    return "abc123"


inputs = pytest.mark.parametrize("make", [blocks, transcript, compressed, named])


@inputs
def test_200_mb_are_routed(home, make):
    route(home, make(home, LIMIT), 800 if make is blocks else 400, code=0)
    assert RULE in (home.path / "out/routed.txt").read_text()


@inputs
def test_one_byte_more_is_refused_and_nothing_is_written(home, make):
    assert "limit is 200 MB" in route(home, make(home, LIMIT + 1), 400, code=2)
    assert not (home.path / "out").exists()
