"""1,100 kills, each seen to land while the store was being worked on. None may lose a request.

    python -m benchmarks.kills [--scale 0.1] [--during merge backup]

Most of the history is only in the store, so that no transcript can make up for a loss. After each
kill the store and every backup are verified, and the interrupted command is run to its end.
"""

import argparse
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing

from agentctx.core import clock
from agentctx.core.folders import backups_of
from agentctx.demo import story
from agentctx.store import backups
from tests.faults import old_store
from tests.faults.killing import Killer, is_locked
from tests.support.home import PROGRAM, Home
from tests.support.transcripts import mixed_history

KILLS = {"ingest": 250, "backup": 200, "merge": 200, "migration": 200, "rescue": 100, "forget": 50}
KILLS |= {"skim": 50, "completion": 50}  # A first `usage`, and the reading of what it left.
SKIM = """
from agentctx.core import caller
from agentctx.ingest import planning
from agentctx.operations import skims, table
planning.LONG, skims.complete_later = 0, lambda context: None
table.run("usage", {}, caller.current())
"""


class Bench:
    def __init__(self, folder: str) -> None:
        self.home, other = Home(folder), Home(folder).another()
        story.write(other.path, clock.instant("2026-03-30"))
        other.run("store_backup", file=str(self.home.path / "other.db"))
        self.transcripts = other.path
        self.home.add(*mixed_history())
        self.home.totals()
        for name in (".claude", ".codex", ".gemini"):
            shutil.rmtree(self.home.path / name)
        self.small = self.home.store.read_bytes()
        self.home.run("store_merge", file="other.db")
        self.large = self.home.store.read_bytes()
        old_store.restore(old := self.home.another())
        self.old = old.store.read_bytes()

    def reset(self, work: str) -> list[str]:
        """Put the store back, and return the command that does the work."""
        home = self.home
        shutil.rmtree(home.folders.data)
        roots = f'[roots]\nclaude = ["{self.transcripts}/.claude"]'
        reading = "ingest", "skim", "completion"
        home.configure(roots if work in reading else "")
        starts = dict.fromkeys((*reading, "merge"), self.small) | {"migration": self.old}
        home.write(home.store, starts.get(work, self.large))
        if work in ("backup", "forget"):
            home.run("daily_backup")
        if work == "completion":
            assert self.start([sys.executable, "-c", SKIM]).wait() == 0
            assert home.sql("SELECT 1 FROM reading WHERE parser < 0")
        if work == "rescue":
            home.write(home.store, bytes(100) + self.large[100:])
        backup = (
            "from agentctx.core import caller; from agentctx.operations import table;"
            " table.run('daily_backup', {}, caller.current())"
        )
        return {
            "ingest": [PROGRAM, "usage"],
            "skim": [sys.executable, "-c", SKIM],
            "completion": [PROGRAM, "sources"],
            "backup": [sys.executable, "-c", backup],
            "merge": [PROGRAM, "store", "merge", "other.db", "--yes"],
            "migration": [PROGRAM, "usage"],
            "rescue": [PROGRAM, "store", "rescue", "--yes"],
            "forget": [PROGRAM, "forget", "--since", "2026-03-25", "--yes"],
        }[work]

    def start(self, command: list[str]):
        return self.home.spawn(*command, program=(), stdin=subprocess.PIPE)

    def finish(self, command: list[str]) -> list:
        for each in backups.listed(self.home.store):
            with closing(sqlite3.connect(each.path)) as db:
                backups.verify(db)
        assert self.start(command).wait() == 0
        assert self.home.sql("PRAGMA integrity_check") == [("ok",)]
        self.home.end_processes()
        rows = self.home.run("usage", by="session")["rows"]
        self.home.run("sources")
        return [rows, self.home.sql("SELECT count(*), sum(length(events)) FROM segment")]

    def is_working(self, _: object) -> bool:
        return is_locked(f"{self.home.store}.lock") or is_locked(backups_of(self.home.store))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1, help="a share of the kills")
    parser.add_argument("--during", nargs="+", choices=KILLS, default=list(KILLS))
    asked = parser.parse_args()
    print("| During | Kills | Came too late | Differences |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder)
        for work in asked.during:
            expected, killer, differences = bench.finish(bench.reset(work)), Killer(work, 0.05), 0
            while killer.landed < KILLS[work] * asked.scale:
                command = bench.reset(work)
                if killer.strike(bench.start(command), bench.is_working):
                    differences += bench.finish(command) != expected
            print(f"| {work} | {killer.landed} | {killer.missed} | {differences} |", flush=True)


if __name__ == "__main__":
    main()
