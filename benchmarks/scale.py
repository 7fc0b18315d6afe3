"""Ingest and query speed on a large history, beside ccusage. Exits 1 if a target is missed.

The home folder must be a scratch one: its store is deleted, and a transcript is added to it.
"""

import argparse
import sys
import time
from pathlib import Path

import measure
from measure import AGENTCTX, MB, beside, run

HEAVY_USE = 2000 * 365 * 5  # Requests: 2,000 on every day of five years.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ccusage", required=True, type=lambda text: Path(text).resolve())
    parser.add_argument("--rounds", type=int, default=3)
    args = measure.scratch_home(parser)
    home, rounds, card = args.home, args.rounds, measure.Scorecard()

    def ccusage():
        measure.end_what_is_behind(home)
        return run(home, args.ccusage, "daily", "--offline", "--json")[0]

    def timed(*command):
        return lambda: run(home, AGENTCTX, *command)[0]

    def first(*command):
        return lambda: measure.forget_store(home) or timed(*command)()

    measure.forget_store(home)
    memory = measure.time_and_memory(home, AGENTCTX, "usage")[1]  # It fills the page cache too.
    card.add("first usage, memory", memory, " MB", 300)
    rest = measure.until(lambda: time.sleep(0.5) or not measure.behind(home))
    card.add("the rest, read behind it on one core", rest, " s")
    card.ratio("first usage", beside(rounds, first("usage", "--json"), ccusage), 1.2)
    theirs = measure.median(ccusage)
    whole = first("audit", "--all", "--days", "0", "--json")()
    card.ratio("first audit --all --days 0, with its plan", (whole, theirs), 4)
    store(card, home)

    usage, audit = timed("usage", "--json"), timed("audit", "--all", "--json")
    card.ratio("usage --json, daemon down", (measure.median(usage), theirs), 0.6)
    card.ratio("audit --all --json, daemon down", (measure.median(audit), theirs))
    if any(path.stat().st_nlink > 1 for path in home.rglob("*.jsonl")):
        print("Transcripts here are hard links, which each query must look at.", file=sys.stderr)
    with measure.daemon(home) as daemon:
        usage(), audit(), measure.until_quiet(daemon)
        theirs = measure.median(ccusage)
        for name, query, most in (
            ("usage --json", usage, 0.04),
            ("usage as a table", timed("usage"), 0.04),
            ("audit --all --json", audit, 0.07),
        ):
            card.ratio(f"{name}, daemon up", (measure.median(query, 11), theirs), most)
        live = home / ".claude/projects/live.jsonl"
        card.add("append to stored, slowest of 20", max(measure.appends(home, live, 20)), " s", 1)
        live.unlink()
    return card.missed


def store(card, home):
    """The store's size with every session's figures in it, and what that means for five years."""
    size = sum(path.stat().st_size for path in measure.store_of(home).parent.glob("store.db*"))
    requests = measure.agentctx(home, "usage")["totals"]["requests"]
    share = 100 * size / measure.transcript_bytes(home)
    card.add("store, of the transcripts' size", share, "%", 10, f"{size / MB:.0f} MB")
    card.add("store, for each request", size / requests, " bytes", None, f"{requests:,} requests")
    years = size / requests * HEAVY_USE / (1000 * MB)
    card.add("store, after five years", years, " GB", None, "at 2,000 requests every day")


if __name__ == "__main__":
    sys.exit(main())
