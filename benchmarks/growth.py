"""Time and memory as the input grows. Exits 1 if a target is missed.

Given --larger, a scratch home with ten times the history of the first, it compares the two.
Otherwise it makes one huge transcript in the home, and measures that and appends to it.
"""

import argparse
import os
import statistics
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import measure
import psutil
from measure import AGENTCTX, MB

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.transcripts import Claude

SLACK = 1.1  # Room for the noise of single timings.
FLAT = 1.5
APPENDS = 40


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--larger", type=lambda text: Path(text).resolve())
    parser.add_argument("--audit", action="store_true", help="of the audit, instead of usage")
    args, card = measure.scratch_home(parser), measure.Scorecard()
    if args.larger:
        query = ("audit", "--all") if args.audit else ("usage",)
        compare(card, f"first {query[0]}", args.home, args.larger, query)
        small, large = (served(home, query) for home in (args.home, args.larger))
        card.ratio(f"{query[0]} --json, daemon up", (large[0], small[0]), 2)
        card.ratio("the same, right after a reply", (large[1], small[1]))
        return card.missed
    homes = {mb: args.home / str(mb) for mb in (1, 100, 200, 2000)}
    paths = {mb: one_session(home, mb) for mb, home in homes.items()}
    compare(card, "one 2 GB transcript, against 200 MB", homes[200], homes[2000], ("usage",))
    small, large = (appending(homes[mb], paths[mb]) for mb in (1, 100))
    for what, mine, base in zip(("until stored", "processor time"), large, small, strict=True):
        detail = f"{1000 * mine:.1f} ms against {1000 * base:.1f} ms for 1 MB"
        card.add(f"append to 100 MB: {what}", mine / base, "x", FLAT, detail)
    return card.missed


def compare(card, name, small, large, query):
    (size, took, memory), (more, longer, most) = first(small, query), first(large, query)
    detail = f"{longer:.1f} s against {took:.1f} s"
    card.add(f"{name}: time a byte", longer / more / (took / size), "x", SLACK, detail)
    card.add(f"{name}: memory", most / memory, "x", FLAT, f"{most:.0f} MB against {memory:.0f} MB")


def first(home, query):
    measure.forget_store(home)
    uncache(home)
    took = measure.time_and_memory(home, AGENTCTX, *query, "--json")
    measure.end_what_is_behind(home)
    return measure.transcript_bytes(home), *took


def served(home, query):
    """The median times with nothing new, and after an append.

    The daemon's workers are ended, as they would take minutes to finish.
    """
    live = home / ".claude/projects/live.jsonl"

    def once():
        return measure.run(home, AGENTCTX, *query, "--json")[0]

    def after_a_reply():
        with live.open("a") as file:
            print(measure.request_line(), file=file)
        return once()

    measure.agentctx(home, "sources")  # It reads in full what was only skimmed.
    with measure.daemon(home) as daemon:
        once()
        time.sleep(8)  # By now it has started the backup and the sessions' figures.
        for worker in daemon.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        once()
        times = measure.median(once, 11), measure.median(after_a_reply, 5)
    live.unlink()
    return times


def uncache(home):
    """The page cache would hold the smaller input and not the larger, so both come from disk."""
    os.sync()
    for path in home.rglob("*.jsonl") if hasattr(os, "posix_fadvise") else ():
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def one_session(home, mb):
    """A request to every 4 KB, which is four times as dense as the samples. It ends about now."""
    stretch = Claude("huge", at="2001-01-01T00:00:00+00:00").prompt()
    for n in range(120):
        stretch.read(f"{n}.py", size=3000).shell(f"make {n}", size=3000).wait(seconds=10)
    text, hours = stretch.data, round(mb * MB / len(stretch.data))
    (path := home / stretch.name).parent.mkdir(parents=True)
    with path.open("wb") as file:
        for left in range(hours, 0, -1):
            hour = f"{datetime.now(UTC) - timedelta(hours=left):%Y-%m-%dT%H}".encode()
            file.write(text.replace(b"_huge_", b"_%020d_" % left).replace(b"2001-01-01T00", hour))
    return path


def appending(home, path):
    """Seconds for each append: until it is stored, and of the daemon's and its workers' work."""
    measure.agentctx(home, "audit", "--all")
    with measure.daemon(home) as daemon:
        list(measure.appends(home, path, 3))  # It loads the parser and the prices.
        time.sleep(2)
        before = sum(daemon.cpu_times()[:4])
        waits = [time.sleep(0.3) or wait for wait in measure.appends(home, path, APPENDS)]
        return statistics.median(waits), (sum(daemon.cpu_times()[:4]) - before) / APPENDS


if __name__ == "__main__":
    sys.exit(main())
