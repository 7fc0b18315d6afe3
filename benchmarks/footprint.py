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

QUERIES = ("usage",), ("usage", "--by", "session"), ("limits",), ("sources",), ("audit", "--all")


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
        (helper,) = measure.report_helpers(daemon)
        card.add(
            "its helper, after four queries and an audit", helper.memory_info().rss / MB, " MB"
        )
        lingered = measure.until(lambda: time.sleep(1) or not daemon.children(), 3600)
        before = sum(daemon.cpu_times()[:4])
        time.sleep(args.idle)
        detail = f"the helper ended after {lingered / 60:.0f} minutes"
        card.add("daemon, after those", daemon.memory_info().rss / MB, " MB", 60, detail)
        card.add("idle CPU", 100 * (sum(daemon.cpu_times()[:4]) - before) / args.idle, "%", 0.5)
    return card.missed


if __name__ == "__main__":
    sys.exit(main())
