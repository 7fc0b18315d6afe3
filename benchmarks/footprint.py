"""What agentctx takes when it is not in use: the idle daemon, and the installation.

The home folder must be a scratch one with a large history. Its store is deleted, so that the daemon
does the first ingest. Exits 1 if a target is missed.
"""

import argparse
import sys
import time
from pathlib import Path

import measure
from measure import AGENTCTX, MB

QUERIES = ("usage",), ("usage", "--by", "session"), ("limits",), ("sources",)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--installed", type=Path, help="where pip has put agentctx, with no extras")
    parser.add_argument("--idle", type=int, default=60, help="seconds, enough for a full scan")
    args, card = measure.scratch_home(parser), measure.Scorecard()
    if args.installed:
        files = [path for path in args.installed.rglob("*") if path.is_file()]
        size = sum(path.stat().st_size for path in files)
        bytecode = sum(path.stat().st_size for path in files if path.suffix == ".pyc")
        detail = f"{bytecode / MB:.0f} MB of it is bytecode"
        card.add("installed, without extras", size / MB, " MB", 180, detail)
    measure.forget_store(args.home)
    with measure.daemon(args.home) as daemon:
        measure.until_quiet(daemon)
        card.add("daemon, after its first ingest", daemon.memory_info().rss / MB, " MB", 60)
        for query in QUERIES:
            measure.run(args.home, AGENTCTX, *query)
        measure.until_quiet(daemon)
        card.add("daemon, after four queries", daemon.memory_info().rss / MB, " MB", 60)
        measure.run(args.home, AGENTCTX, "audit", "--all")
        measure.until_quiet(daemon)
        before = sum(daemon.cpu_times()[:4])
        time.sleep(args.idle)
        card.add("daemon, after an audit as well", daemon.memory_info().rss / MB, " MB", 60)
        card.add("idle CPU", 100 * (sum(daemon.cpu_times()[:4]) - before) / args.idle, "%", 0.5)
    return card.missed


if __name__ == "__main__":
    sys.exit(main())
