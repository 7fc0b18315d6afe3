"""Ingest and query speed on a large history, beside ccusage. Exits 1 if a target is missed.

The home folder must be a scratch one: its store is deleted, and a transcript is added to it.
"""

import argparse
import sys
import time
from pathlib import Path

import measure
from measure import AGENTCTX, beside, run

IDLE = 120  # Seconds, long enough to include full scans.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ccusage", required=True, type=lambda text: Path(text).resolve())
    parser.add_argument("--cram", type=Path, help="a folder that cram-ai was installed into")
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
    card.ratio("first ingest", beside(rounds, first_ingest, ccusage), 1.5)
    card.ratio("usage --json, daemon down", beside(rounds, timed("usage", "--json"), ccusage), 0.6)
    audit = timed("audit", "--all", "--json")
    card.ratio("first audit, which replays every session", beside(1, audit, ccusage))
    if args.cram:
        measure.forget_store(home)
        card.ratio(
            "ingest and first audit, against cram-ai", (audit(), cram_audit(home, args.cram))
        )
    size = measure.store_of(home).stat().st_size
    share = 100 * size / measure.transcript_bytes(home)
    card.add("store, of the transcripts' size", share, "%", 10, f"{size / measure.MB:.0f} MB")
    card.ratio("audit --all --json, daemon down", beside(rounds, audit, ccusage))

    with measure.daemon(home) as process:
        card.ratio(
            "usage --json, daemon up", beside(rounds, timed("usage", "--json"), ccusage), 0.05
        )
        card.ratio("usage as a table, daemon up", beside(rounds, timed("usage"), ccusage), 0.05)
        card.ratio("audit --all --json, daemon up", beside(rounds, audit, ccusage), 0.1)
        live = home / ".claude/projects/live.jsonl"
        card.add("append to stored, slowest of 20", max(measure.appends(home, live, 20)), " s", 1)
        live.unlink()
        before = sum(process.cpu_times()[:4])
        time.sleep(IDLE)
        card.add("idle CPU", 100 * (sum(process.cpu_times()[:4]) - before) / IDLE, "%", 0.5)
        card.add("idle memory", process.memory_info().rss / measure.MB, " MB", 120)
    return card.missed


def cram_audit(home, folder):
    """Its first, with a store of its own that is not kept."""
    variables = {"PYTHONPATH": str(folder), "CRAM_AUDIT_DB": ":memory:"}
    return run(home, sys.executable, folder / "bin/cram", "audit", "--all", "--json", **variables)[
        0
    ]


if __name__ == "__main__":
    sys.exit(main())
