"""A daemon under writers, commits and MCP clients for 20 minutes. Exits 1 if it grows or errs.

The home folder must be an empty scratch one. The first fifth of the time is the warm-up.
"""

import argparse
import json
import os
import random
import statistics
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import measure

sys.path.append(str(Path(__file__).resolve().parents[1]))
from tests.support.agent import Agent
from tests.support.home import Home
from tests.support.project import Project
from tests.support.transcripts import Claude, Codex

WARM_UP, WINDOW = 0.2, 0.1  # Shares of the time. Figures are compared over two windows.
WRITE, COMMIT, VISIT = 1, 10, 5  # Seconds between two of each.
TURNS = 60  # In a session. Then another begins, and the one before it is deleted.
NOISE = 2  # MB. Resident memory wanders by this much as the allocator's pages come and go.
CALLS = {
    "get_context": {"task": "Stop the heater at the boiling point"},
    "propose_decision": {"text": "Keep temperatures in Celsius"},
    "add_file": {"path": "kettle/lid.py"},
    "read_smart": {"path": "kettle/heater.py", "query": "warm up"},
    "log_smart": {"path": "build.log"},
    "search_smart": {"pattern": "def .*up"},
}


class Sample(NamedTuple):
    minute: float
    memory: float
    descriptors: int
    threads: int
    children: int


class Load:
    """Each of its jobs is repeated by a thread of its own."""

    def __init__(self, home):
        self.home, self.project = home, Project(home)
        self.project.commit({"build.log": "compiling\nERROR: the lid is open\ndone\n" * 50})
        self.project.cli("init", "--yes")
        self.project.commit()
        self.done, self.written, self.errors = Counter(), Counter(), []
        self._sessions, self._random = {}, random.Random(1)

    def write(self):
        turn = self.done["write"]
        for writer, kind in enumerate((Claude, Claude, Codex)):
            name, now = f"w{writer}-{turn // TURNS}", datetime.now(UTC)
            if turn % TURNS == 0:
                before = self._sessions.get(writer, [])[-1:]
                for stale in self._sessions.get(writer, [])[:-1]:
                    (self.home.path / stale.name).unlink()
                self._sessions[writer] = [*before, kind(name, self.project.root, now.isoformat())]
            session = self._sessions[writer][-1]
            session.now, fresh = now, self._random.randrange(100, 900)
            if kind is Claude:
                session.reply(input=fresh, output=7)
                session.read(f"kettle/part{self._random.randrange(20)}.py")
                self.written.update(requests=2, input=fresh, output=57)
            else:
                session.run("cat kettle/lid.py", fresh)
                self.written.update(requests=1, input=fresh, output=10)
            path = self.home.path / session.name
            self.home.write(path, session.data[path.stat().st_size if path.exists() else 0 :], "ab")

    def commit(self):
        name = f"step_{self.done['commit']}"
        self.project.write({f"kettle/part{self.done['commit'] % 20}.py": f"def {name}():\n    1\n"})
        self.project.commit()
        measure.until(lambda: name in self.project.text("SYMBOLS.md"), 60)

    def visit(self):
        """Of three clients, one speaks the newer protocol, and one is killed during a call."""
        number = self.done["visit"]
        agent = Agent(self.home, "--tools", "all", stateless=number % 3 == 1, cwd=self.project.root)
        with agent.process as bridge:
            for tool in agent.ask("tools/list")["result"]["tools"]:
                agent.call(tool["name"], **CALLS.get(tool["name"], {}))
                self.done["call"] += 1
            if number % 3 == 2:
                agent.send("tools/call", name="get_usage", arguments={})
                bridge.kill()

    def repeat(self, job, pause, stop):
        while not stop.wait(pause if self.done[job] else 0):
            try:
                getattr(self, job)()
            except (AssertionError, OSError, ValueError, KeyError, SystemExit) as error:
                self.errors.append(f"{job}: {error!r}")
            self.done[job] += 1


def sample(daemon, started):
    return Sample(
        (time.monotonic() - started) / 60,
        daemon.memory_info().rss / measure.MB,
        daemon.num_fds(),
        daemon.num_threads(),
        len(daemon.children(recursive=True)),
    )


def soak(load, daemon, minutes):
    stop, samples, started = threading.Event(), [], time.monotonic()
    with ThreadPoolExecutor(3) as pool:
        try:
            jobs = [pool.submit(load.repeat, "write", WRITE, stop)]
            measure.until(lambda: load.done["write"])
            jobs.append(pool.submit(load.repeat, "commit", COMMIT, stop))
            jobs.append(pool.submit(load.repeat, "visit", VISIT, stop))
            while time.monotonic() < started + 60 * minutes:
                time.sleep(0.5)
                samples.append(sample(daemon, started))
        finally:
            stop.set()
    for job in jobs:
        job.result()
    return samples


def judge(card, samples):
    """Calls come and go, so a leak is what raises the floor."""
    warm = samples[int(WARM_UP * len(samples)) :]
    width = max(1, int(WINDOW * len(samples)))
    for field, unit, most in (
        ("memory", " MB", NOISE),
        ("descriptors", "", 0),
        ("threads", "", 0),
        ("children", "", 0),
    ):
        values = [getattr(each, field) for each in warm]
        first, last = min(values[:width]), min(values[-width:])
        slope = statistics.linear_regression([each.minute for each in warm], values).slope
        detail = f"{first:.4g} warm, {last:.4g} at the end, peak {max(values):.4g}"
        card.add(f"growth in {field}", last - first, unit, most, f"{detail}, {slope:+.3f} a minute")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--samples", type=Path, help="also write every sample to this JSON file")
    args = measure.scratch_home(parser)
    args.home.mkdir(parents=True, exist_ok=True)
    if any(args.home.iterdir()):
        parser.error("give an empty folder")
    home, card = Home(args.home), measure.Scorecard()
    home.env |= measure.environment(args.home)
    os.environ.clear()  # The hooks inherit it through git.
    os.environ.update(home.env)
    load = Load(home)
    with measure.daemon(args.home) as daemon:
        samples = soak(load, daemon, args.minutes)
        with suppress(SystemExit):  # The daemon must get there by itself.
            measure.until(lambda: home.stored() == load.written["requests"], 30)
        behind, totals = load.written["requests"] - home.stored(), home.json("usage")["totals"]
    if args.samples:
        args.samples.write_text(json.dumps(samples))
    judge(card, samples)
    errors = load.errors + [line for line in home.log().splitlines() if "level=error" in line]
    work = "{commit} commits, {visit} clients, {call} calls".format_map(load.done)
    card.add("errors", len(errors), "", 0, work)
    wrong = abs(behind) + sum(abs(totals[name] - count) for name, count in load.written.items())
    card.add("difference in totals", wrong, "", 0, f"{load.written['requests']:,} requests")
    for error in errors[:10]:
        print(error)
    return card.missed


if __name__ == "__main__":
    sys.exit(main())
