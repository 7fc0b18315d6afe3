"""The status line, with the daemon and without. Exits 1 if the target is missed.

The home folder must be a scratch one with Claude Code transcripts, and no daemon of its own.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import time

import measure

ROUNDS = 21


def timed(home, command, event):
    """Milliseconds on the clock, and of the command's own processor time."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, input=event, env=measure.environment(home), capture_output=True)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    if "statusline" in command and b"today" not in done.stdout:
        raise RuntimeError(f"the store did not answer: {done.stdout!r}")
    return 1000 * wall, 1000 * (sum(after[:2]) - sum(before[:2]))


def main():
    home = measure.scratch_home(argparse.ArgumentParser(description=__doc__)).home
    path = max(home.glob(".claude/projects/*/*.jsonl"), key=lambda each: each.stat().st_size)
    window = {"used_percentage": 40, "resets_at": int(time.time()) + 3600}
    said = {"session_id": path.stem, "transcript_path": str(path)}
    event = json.dumps(said | {"rate_limits": {"five_hour": window, "seven_day": window}}).encode()
    card = measure.Scorecard()

    def add(name, *command, most=None):
        rounds = [timed(home, command, event) for _ in range(ROUNDS)]
        wall, processor = map(statistics.median, zip(*rounds, strict=True))
        card.add(name, wall, " ms", most, f"{processor:.0f} ms of processor time")

    measure.agentctx(home, "usage")
    add("Python, doing nothing", sys.executable, "-c", "")
    add("status line, no daemon", measure.AGENTCTX, "statusline", most=60)
    with measure.daemon(home):
        measure.agentctx(home, "usage")
        add("status line", measure.AGENTCTX, "statusline", most=60)
    sys.exit(card.missed)


if __name__ == "__main__":
    main()
