"""The status line, with the daemon and without. Exits 1 if the target is missed.

The home folder must be a scratch one with Claude Code transcripts, and no daemon of its own.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time

import measure

ROUNDS = 101  # A start takes from 14 to 25 ms on a shared machine, so a few say little.
MOST = 2.5  # Times Python's own start.


def timed(home, command, event=b""):
    """Milliseconds on the clock."""
    started = time.perf_counter()
    done = subprocess.run(command, input=event, env=measure.environment(home), capture_output=True)
    if event and b"today" not in done.stdout:
        raise RuntimeError(f"the store did not answer: {done.stdout!r}")
    return 1000 * (time.perf_counter() - started)


def main():
    home = measure.scratch_home(argparse.ArgumentParser(description=__doc__)).home
    path = home / ".claude/projects/status/line.jsonl"
    window = {"used_percentage": 40, "resets_at": int(time.time()) + 3600}
    said = {"session_id": path.stem, "transcript_path": str(path)}
    event = json.dumps(said | {"rate_limits": {"five_hour": window, "seven_day": window}}).encode()
    card = measure.Scorecard()

    def reply():
        with path.open("a") as file:
            print(measure.request_line(path.stem), file=file)

    def add(name, most=None, before=lambda: None):
        def ours():
            before()
            return timed(home, [measure.AGENTCTX, "statusline"], event)

        wall, bare = measure.beside(ROUNDS, ours, lambda: timed(home, [sys.executable, "-c", ""]))
        card.add(name, wall / bare, "x", most, f"{wall:.0f} ms against {bare:.1f} ms")

    path.parent.mkdir(exist_ok=True)
    reply()
    measure.agentctx(home, "sources")  # It leaves nothing to be read in the background.
    add("no daemon, nothing new", MOST)
    add("no daemon, after a reply", MOST, reply)
    with measure.daemon(home) as daemon:
        measure.until_quiet(daemon)
        add("daemon up, after a reply", None, reply)
    shutil.rmtree(path.parent)
    sys.exit(card.missed)


if __name__ == "__main__":
    main()
