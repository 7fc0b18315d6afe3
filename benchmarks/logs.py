"""Digesting very large logs: speed and peak memory. Exits 1 if a target is missed.

Each log is written to the scratch folder and deleted afterwards.
"""

import argparse
import random
import sys

import measure

DIGEST = """
import resource, sys, time
from agentctx.reading.logs import digest
started = time.perf_counter()
with open(sys.argv[1], "rb") as file:
    found = digest(file)
seconds = time.perf_counter() - started
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(seconds, peak * (1 if sys.platform == "darwin" else 1024), found.errors)
"""
WORDS = "request served user cart checkout cache hit for from session opened payment queue".split()
FRAME = '  File "/home/dev/project/shop.py", line 12, in price\n    return table[name]\n'
TRACEBACK = f"Traceback (most recent call last):\n{FRAME * 5}KeyError: 'tea'\n"


def stamp(rng):
    return f"2025-03-01 10:{rng.randrange(60):02}:{rng.randrange(60):02},{rng.randrange(999):03}"


def message(rng, words=5):
    text = " ".join(rng.choices(WORDS, k=words))
    return f"{text} id={rng.getrandbits(64):016x} took {rng.randrange(999)} ms"


def mostly_info(rng):
    if (chance := rng.random()) < 0.001:
        return f"{stamp(rng)} ERROR shop.api: {message(rng, 1)}\n{TRACEBACK}"
    if chance < 0.005:
        return f"{stamp(rng)} WARNING shop.api: {message(rng, 1)}\n"
    return f"{stamp(rng)} INFO shop.api: {message(rng)}\n"


def json_lines(rng):
    level = "error" if rng.random() < 0.005 else "info"
    return f'{{"time":"{stamp(rng)}","level":"{level}","msg":"{message(rng, 2)}"}}\n'


# The name, the share of the size asked for, the first line, the other lines, most seconds per GB.
LOGS = [
    ("mostly INFO", 1, "", mostly_info, 10),
    ("JSON lines", 1, "", json_lines, 10),
    ("one line", 1, "", message, 10),
    ("no levels", 0.1, "", lambda rng: f"{stamp(rng)} {message(rng)}\n", None),
    ("repeated errors", 0.1, "", lambda rng: f"{stamp(rng)} ERROR {message(rng, 1)}\n", None),
    ("distinct errors", 0.1, "", lambda rng: f"{stamp(rng)} ERROR {message(rng, 8)}\n", None),
    ("tracebacks", 0.1, "", lambda rng: f"{stamp(rng)} ERROR {message(rng, 1)}\n{TRACEBACK}", None),
    ("endless traceback", 0.1, "Traceback (most recent call last):\n", lambda rng: FRAME, None),
]


def write(path, size, first, line):
    rng = random.Random(0)
    chunk = "".join(line(rng) for _ in range(20_000)).encode()
    with path.open("wb") as file:
        file.write(first.encode())
        while file.tell() < size:
            file.write(chunk)
        return file.tell()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, default=1000)
    args = measure.scratch_home(parser)
    args.home.mkdir(parents=True, exist_ok=True)
    path, card = args.home / "generated.log", measure.Scorecard()
    for name, share, first, line, most in LOGS:
        try:
            mb = write(path, args.mb * share * measure.MB, first, line) / measure.MB
            printed = measure.run(args.home, sys.executable, "-c", DIGEST, path)[1]
        finally:
            path.unlink(missing_ok=True)
        seconds, peak, errors = map(float, printed.split())
        detail = f"{mb:.0f} MB at {mb / seconds:.0f} MB/s, {errors:,.0f} errors"
        card.add(f"{name}: time", seconds / mb * 1000, " s/GB", most, detail)
        card.add(f"{name}: peak memory", peak / measure.MB, " MB", 100)
    sys.exit(card.missed)


if __name__ == "__main__":
    main()
