"""MCP through the bridge: start-up, latency, and many clients. Exits 1 if a target is missed.

The home folder must be a scratch one with transcripts in it, and with no daemon of its own.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import measure
import psutil

CLIENTS = 50
HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "b", "version": "1"},
}
MIXED = {
    "get_usage": {},
    "read_smart": {"path": "agentctx/core/prices.py", "query": "how is a model's price found?"},
    "get_context": {"task": "count a forked session's requests once"},
    "get_architecture": {},
}
USAGE = {"name": "get_usage", "arguments": {}}


class Client:
    def __init__(self, home, folder=None):
        started = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        command = [measure.AGENTCTX, "mcp", "--tools", "all"]
        self.process = psutil.Popen(
            command, env=measure.environment(home), cwd=folder or home, **pipes
        )
        self.replies = open(self.process.stdout.fileno(), "rb", closefd=False)  # noqa: SIM115
        self.calls = self.errors = 0
        self.ask("initialize", HELLO)
        self.start_up = time.perf_counter() - started
        self.send({"method": "notifications/initialized"})

    def send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def ask(self, method, params):
        started = time.perf_counter()
        self.calls += 1
        self.send({"id": self.calls, "method": method, "params": params})
        reply = json.loads(self.replies.readline())
        self.errors += reply["id"] != self.calls or reply.get("result", {"isError": 1}).get(
            "isError", 0
        )
        return time.perf_counter() - started

    def close(self):
        self.process.stdin.close()
        self.process.wait()


def main():
    home = measure.scratch_home(argparse.ArgumentParser(description=__doc__)).home
    card = measure.Scorecard()
    during_first_ingest(home, card)
    measure.agentctx(home, "audit", "--all")
    with measure.daemon(home) as daemon:
        measure.agentctx(home, "audit", "--all")
        one_by_one(home, card)
        crowd(home, daemon, card)
        measure.run(home, measure.AGENTCTX, "daemon", "stop")
    return card.missed


def during_first_ingest(home, card):
    """Calls of four tools in turn, in a clone of this project, for as long as it lasts."""
    log = home / ".local/state/agentctx/log/daemon.log"
    with tempfile.TemporaryDirectory() as folder:
        measure.run(home, "git", "clone", "--quiet", Path(__file__).resolve().parents[1], folder)
        measure.run(home, measure.AGENTCTX, "init", "--yes", "--repo", folder)
        measure.forget_store(home)
        log.unlink(missing_ok=True)
        with measure.daemon(home):
            client, times = Client(home, folder), []
            for name, arguments in cycle(MIXED.items()):
                took = 1000 * client.ask("tools/call", {"name": name, "arguments": arguments})
                if "read the rest of the backlog" in log.read_text():
                    break
                times.append(took)
                time.sleep(0.005)
            client.close()
    assert not client.errors
    times.sort()
    detail = (
        f"{len(times)} calls; median {statistics.median(times):.0f}, slowest {times[-1]:.0f} ms"
    )
    card.add(
        "during a first ingest, 99th percentile", times[len(times) * 99 // 100], " ms", 100, detail
    )


def one_by_one(home, card):
    clients = [Client(home) for _ in range(15)]
    card.add(
        "bridge, first answer", 1000 * statistics.median(c.start_up for c in clients), " ms", 150
    )
    for name, method, params, most in (
        ("tools/list, median", "tools/list", {}, 10),
        ("get_usage, median", "tools/call", USAGE, None),
    ):
        times = [clients[0].ask(method, params) for _ in range(50)]
        card.add(name, 1000 * statistics.median(times), " ms", most)
    card.add("bridge memory", clients[0].process.memory_info().rss / measure.MB, " MB", 15)
    for client in clients:
        client.close()


def crowd(home, daemon, card):
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = list(pool.map(Client, [home] * CLIENTS))
        card.add(f"daemon memory, {CLIENTS} clients", daemon.memory_info().rss / measure.MB, " MB")
        runs = pool.map(lambda client: [client.ask("tools/call", USAGE) for _ in range(4)], clients)
        measure.until(lambda: sum(client.calls for client in clients) > 3 * CLIENTS)
        daemon.kill()
        detail = f"{sum(map(len, runs))} calls"
        list(pool.map(Client.close, clients))
    card.add(
        f"errors, {CLIENTS} clients and a kill -9", sum(c.errors for c in clients), "", 0, detail
    )


if __name__ == "__main__":
    sys.exit(main())
