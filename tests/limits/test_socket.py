"""A message of 16 MB, its line end included, by each way into the daemon."""

import json
import resource
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from agentctx.client import remote
from agentctx.core import caller
from tests.support.agent import STATELESS, Agent

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

LIMIT = 16 << 20


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def peak(process):
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) >> 10


def padded(message, size):
    line = json.dumps(message, separators=(",", ":")).encode() + b"\n"
    return line.replace(b"PAD", b"x" * (size - len(line) + 3))


def listing(size):
    meta = STATELESS | {"pad": "PAD"}
    return padded(
        {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}}, size
    )


def over_the_socket(home, *lines):
    """The reply to the last line; empty if the daemon hung up instead."""
    with remote.connect(str(home.path)) as connection, connection.makefile("rb") as replies:
        connection.settimeout(30)
        with suppress(BrokenPipeError, ConnectionResetError):
            for line in lines:
                connection.sendall(line)
                reply = replies.readline()
            return json.loads(reply or "{}")
    return {}


@pytest.mark.parametrize("way", ["bridge", "bare MCP", "operation"])
def test_a_message_of_16_mb_is_answered_and_a_longer_one_refused(home, way):
    daemon = home.start_daemon(preexec_fn=capped)
    agent = Agent(home, stateless=True, preexec_fn=capped)
    for size in (LIMIT, LIMIT + 1):
        started = time.monotonic()
        if way == "bridge":
            agent.write(listing(size))
            reply = agent.read()
        elif way == "bare MCP":
            reply = over_the_socket(home, listing(size))
        else:
            request = padded({"op": "status", "params": {}, "pad": "PAD"}, size)
            reply = over_the_socket(home, remote.greeting(caller.current()), request)
        spent = f"{time.monotonic() - started:.2f} s"
        print(
            f"\n{way}, {size}: {spent}, daemon {peak(daemon)} MB, bridge {peak(agent.process)} MB"
        )
        assert ("result" in reply) == (size == LIMIT)
    assert "at most 16 MB" in (str(reply) if reply else home.log())
    assert "No sessions" in agent.usage()
    assert (daemon.poll(), home.log().count("event=started")) == (None, 1)
