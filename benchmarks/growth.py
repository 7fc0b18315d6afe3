"""Time and memory as the input grows: ten times the history, one huge transcript, and appends.

The first home must be a scratch one with a large history, and --larger one with ten times that.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import measure
from measure import AGENTCTX, MB

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.transcripts import Claude

SLACK = 1.1  # Single timings vary by more than this, so each is the better of two.
FLAT = 1.5
APPENDS = 40


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--larger", type=Path)
    args, card = measure.scratch_home(parser), measure.Scorecard()
    if args.larger:
        compare(card, "10 GB of history, against 1 GB", args.home, args.larger)
    with tempfile.TemporaryDirectory() as name:
        homes = {mb: Path(name, str(mb)) for mb in (1, 100, 200, 2000)}
        paths = {mb: one_session(home, mb) for mb, home in homes.items()}
        compare(card, "one 2 GB transcript, against 200 MB", homes[200], homes[2000])
        small, large = (appending(homes[mb], paths[mb]) for mb in (1, 100))
    for what, mine, base in zip(("until stored", "processor time"), large, small, strict=True):
        detail = f"{1000 * mine:.1f} ms against {1000 * base:.1f} ms for 1 MB"
        card.add(f"append to 100 MB: {what}", mine / base, "x", FLAT, detail)
    return card.missed


def compare(card, name, small, large):
    (size, took, memory), (more, longer, most) = ingest(small), ingest(large)
    detail = f"{longer:.1f} s against {took:.1f} s"
    card.add(f"{name}: time a byte", longer / more / (took / size), "x", SLACK, detail)
    card.add(f"{name}: memory", most / memory, "x", FLAT, f"{most:.0f} MB against {memory:.0f} MB")


def ingest(home):
    def seconds():
        measure.forget_store(home)
        uncache(home)
        return measure.run(home, AGENTCTX, "usage", "--json")[0]

    took = min(seconds(), seconds())
    measure.forget_store(home)
    return measure.transcript_bytes(home), took, measure.peak_memory(home, AGENTCTX, "usage")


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
