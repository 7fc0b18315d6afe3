"""The dashboard on 5,000 sessions, in a pseudo-terminal. Exits 1 if a target is missed.

The home folder must be a scratch one: sessions are generated in it, and its store is deleted.
"""

import argparse
import os
import pty
import random
import select
import statistics
import sys
import termios
import time
from contextlib import contextmanager

import measure
import psutil

from agentctx.core import clock
from agentctx.demo.writers import Action, Claude

SESSIONS = 5000
IDLE = 15  # Seconds.
DOWN, PAGE_DOWN, END = b"\x1b[B", b"\x1b[6~", b"\x1b[F"


def main():
    args = measure.scratch_home(argparse.ArgumentParser(description=__doc__))
    home, card = args.home, measure.Scorecard()
    generate(home)
    measure.forget_store(home)
    with terminal(home) as (_, press):
        card.add("first ingest and audit", press(b"", b"Where it went"), " s")
    tour(home, card, "daemon down")
    with measure.daemon(home):
        measure.agentctx(home, "audit", "--all")
        tour(home, card, "daemon up")
    return card.missed


def tour(home, card, how):
    with terminal(home) as (process, press):
        first = press(b"", b"Sessions")
        card.add(f"first screen, {how}", first, " s", 1.5)
        card.add("  with the audit", first + press(b"", b"Where it went"), " s", 3)
        card.add("  the list of sessions", press(b"2", b"Last active"), " s", 1)
        for name, key in ("Down", DOWN), ("Page Down", PAGE_DOWN):
            times = [press(key, b"claude") for _ in range(40)]
            slowest = f"slowest {max(times) * 1000:.0f} ms"
            card.add(f"  {name}, median", statistics.median(times) * 1000, " ms", 50, slowest)
        card.add("  End, to the last session", press(END, b"oldest"), " s", 1)
        card.add("  a session's waterfall", press(b"\r", b"Main thread"), " s", 1)
        before = sum(process.cpu_times()[:4])
        time.sleep(IDLE)
        card.add("  idle CPU", 100 * (sum(process.cpu_times()[:4]) - before) / IDLE, "%", 5)
        card.add("  memory", process.memory_info().rss / measure.MB, " MB")


@contextmanager
def terminal(home):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    env = measure.environment(home) | {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)

    def press(key, awaited):
        """Seconds from the key until the terminal has been sent the awaited text."""
        while key and select.select([ours], [], [], 0.05)[0]:
            os.read(ours, 1 << 16)
        started, seen = time.perf_counter(), b""
        os.write(ours, key)
        while awaited not in seen:
            if not select.select([ours], [], [], 120)[0]:
                sys.exit(f"gave up waiting for {awaited}")
            seen += os.read(ours, 1 << 16)
        return time.perf_counter() - started

    with psutil.Popen([measure.AGENTCTX, "ui", "--all"], env=env, cwd=home, **streams) as process:
        try:
            yield process, press
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def generate(home):
    """All within the last 30 days. A second run writes the same files."""
    dice, now = random.Random(1), clock.now()
    for number in range(1, SESSIONS + 1):
        project = "/work/oldest" if number == SESSIONS else f"/work/project-{number % 20}"
        writer = Claude(dice, now - number * 8 * clock.MINUTE, project, "main", "claude-sonnet-4-6")
        writer.context = 12_000
        writer.prompt(200, "Go on.")
        for kind in dice.choices(["read", "edit"], [3, 1], k=dice.randint(4, 12)):
            writer.respond(Action(kind, f"src/file{dice.randrange(40)}.py", 400))
        writer.save(home)


if __name__ == "__main__":
    sys.exit(main())
