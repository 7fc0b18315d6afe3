"""Ingest and query speed on a large history, beside ccusage. Exits 1 if a target is missed.

The home folder must be a scratch one: its store is deleted, and a transcript is added to it.
"""

import argparse
import json
import sqlite3
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import measure
from measure import AGENTCTX, beside, run

IDLE = 120  # Seconds, long enough to include full scans.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ccusage", required=True, type=lambda text: Path(text).resolve())
    parser.add_argument("--rounds", type=int, default=5)
    args = measure.scratch_home(parser)
    home, rounds, card = args.home, args.rounds, measure.Scorecard()

    def ccusage():
        return run(home, args.ccusage, "daily", "--offline", "--json")[0]

    def timed(*command):
        return lambda: run(home, AGENTCTX, *command)[0]

    def first_ingest():
        measure.forget_store(home)
        return timed("usage", "--json")()

    ccusage()  # Fills the page cache for both.
    measure.forget_store(home)
    card.add("first ingest, memory", measure.peak_memory(home, AGENTCTX, "usage"), " MB", 300)
    card.ratio("first ingest", beside(rounds, first_ingest, ccusage), 3)
    card.add("store", (home / ".local/share/agentctx/store.db").stat().st_size / measure.MB, " MB")
    card.ratio("usage, daemon down", beside(rounds, timed("usage", "--json"), ccusage), 0.6)
    audit = timed("audit", "--all", "--json")
    card.ratio("first audit, which summarises", beside(1, audit, ccusage))
    card.ratio("audit --all, daemon down", beside(rounds, audit, ccusage))

    with measure.daemon(home) as process:
        card.ratio("usage, daemon up", beside(rounds, timed("usage", "--json"), ccusage), 0.15)
        card.ratio("usage as a table, daemon up", beside(rounds, timed("usage"), ccusage), 0.15)
        card.ratio("audit --all, daemon up", beside(rounds, audit, ccusage), 0.25)
        card.add("append to stored, slowest of 20", max(appends(home, 20)), " s", 1)
        before = sum(process.cpu_times()[:4])
        time.sleep(IDLE)
        card.add("idle CPU", 100 * (sum(process.cpu_times()[:4]) - before) / IDLE, "%", 0.5)
        card.add("idle memory", process.memory_info().rss / measure.MB, " MB", 120)
    return card.missed


def appends(home, count):
    """Seconds from each write to a file that is held open until the store has the request."""
    path = home / ".claude/projects/benchmark/live.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    store = closing(sqlite3.connect(home / ".local/share/agentctx/store.db"))
    with store as db, path.open("w") as file:

        def stored():
            return db.execute("SELECT total(requests) FROM rollup").fetchone()[0]

        for _ in range(count):
            before, now = stored(), datetime.now(UTC).isoformat()
            message = {
                "id": f"msg_{now}",
                "model": "claude-sonnet-4-6",
                "usage": {"input_tokens": 9},
            }
            line = {"type": "assistant", "timestamp": now, "message": message}
            print(json.dumps(line), file=file, flush=True)
            yield measure.until(lambda before=before: stored() > before)
    path.unlink()


if __name__ == "__main__":
    sys.exit(main())
