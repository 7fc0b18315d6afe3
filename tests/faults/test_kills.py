"""200 kills, each seen to land while its victim was at work. `-s` prints the counts."""

import shutil
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from agentctx.core import clock
from agentctx.demo import story
from agentctx.store import database
from agentctx.store.migrations import STEPS
from tests.faults import old_store
from tests.faults.killing import Killer, is_locked, workers
from tests.support.transcripts import mixed_history

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

KILLS = {
    ("ingest", "command"): 40,
    ("ingest", "worker"): 20,
    ("ingest", "daemon"): 25,
    ("sync", "command"): 15,
    ("sync", "writer"): 30,
    ("sync", "worker"): 10,
    ("sync", "daemon"): 15,
    ("migration", "command"): 35,
    ("migration", "daemon"): 10,
}
IN_A_ROW = 5  # Kills of an ingest, each taking up what the one before it left.


@pytest.mark.parametrize(("work", "victim"), KILLS)
def test_a_kill_at_any_moment_loses_nothing(home, project, work, victim):
    killer = Killer(
        f"{work} {victim}", span=0.02 if victim == "writer" or work == "migration" else 0.2
    )
    rounds = {"ingest": ingests, "sync": syncs, "migration": migrations}[work]
    rounds(home, project, killer, victim, KILLS[work, victim])
    print(f"\n{work}, {victim}: {killer.landed} landed, {killer.missed} came too late")
    assert (killer.landed, sum(KILLS.values())) == (KILLS[work, victim], 200)


KILLED_WRITER = """
import os, pathlib, sys
from agentctx.core.files import replacing
with replacing(pathlib.Path(sys.argv[1])):
    os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("name", ["CLAUDE.md", ".ai-context/tasks/lid.md"])
def test_the_next_sync_removes_what_a_killed_writer_left(home, project, name):
    project.init().commit({".agentctx-notes": "mine"})
    before = project.snapshot()
    home.spawn("-c", KILLED_WRITER, name, program=[sys.executable], cwd=project.root).wait()
    assert len(project.snapshot()) == len(before) + 1
    project.run("sync")
    assert project.snapshot().keys() == before.keys()


def remove_store(home):
    for path in home.store.parent.glob("store.db*"):
        path.unlink()


def answers(home):
    audit = home.audit()
    return home.run("usage", by="session")["rows"], audit["totals"], audit["ledger"]


def ingests(home, project, killer, victim, kills):
    story.write(home.path, clock.instant("2026-03-30"))
    home.add(*mixed_history())
    expected = answers(home)
    while killer.landed < kills:
        remove_store(home)
        for _ in range(min(IN_A_ROW, kills - killer.landed)):
            if not killer.strike(
                home.spawn(*(["daemon", "run"] if victim == "daemon" else ["usage"])),
                lambda _: is_locked(f"{home.store}.lock"),
                lambda: victim == "daemon" and home.stored() == expected[1]["requests"],
                "agentctx.ingest.workers" if victim == "worker" else None,
            ):
                break
        assert answers(home) == expected
        assert home.sql("PRAGMA integrity_check") == [("ok",)]


def syncs(home, project, killer, victim, kills):
    def commit(side):
        shutil.rmtree(project.root / "parts", ignore_errors=True)
        body = "".join(f"def {side}_{n}(a):\n    def inner(): pass\n" for n in range(60))
        project.write({f"parts/{side}/m{n}.py": f'"""Part {n}."""\n{body}' for n in range(40)})
        project.git("add", "parts")
        project.git("commit", "--allow-empty", "-m", side)

    def files():
        return {path.name: path.read_bytes() for path in project.own("").iterdir()}

    def is_working(process):
        with suppress(psutil.Error):
            watched = {"writer": [], "worker": workers(process)}.get(victim, [process])
            paths = [file.path for each in watched for file in each.open_files()]
            indexing = any("/index/" in path and path.endswith(".db") for path in paths)
            return indexing or is_locked(project.root)

    project.init()
    expected = {}
    for side in ("left", "right"):
        commit(side)
        project.run("sync")
        expected[side] = files(), project.dirty()
    while killer.landed < kills:
        before, side = files(), "left" if side == "right" else "right"
        after, dirty = expected[side]
        commit(side)
        if victim != "writer":
            shutil.rmtree(home.folders.cache / "index")
        process = home.spawn(
            *(["daemon", "run"] if victim == "daemon" else ["sync"]), cwd=project.root
        )
        killer.strike(
            process,
            is_working,
            lambda after=after: project.own("SYMBOLS.md").read_bytes() == after["SYMBOLS.md"],
            "agentctx.contextlayer.indexing" if victim == "worker" else None,
        )
        left = files()
        assert all(left[name] in (before[name], after[name]) for name in after)
        assert project.dirty() == dirty
        assert project.run("sync")["skipped"] == {}  # No file is blamed for the kill.
        assert files() == after


def migrations(home, project, killer, victim, kills):
    def is_writing(process):
        """Byte 120 of the log's index is SQLite's write lock."""
        held = [line.split() for line in Path("/proc/locks").read_text().splitlines()]
        return any(each[3:5] + each[6:7] == ["WRITE", str(process.pid), "120"] for each in held)

    def state():
        schema = "(SELECT name, sql FROM sqlite_master ORDER BY name)"
        tables = schema, "thread", "rollup", "segment", "(SELECT count(*) FROM sighting)"
        return [home.sql("PRAGMA user_version"), *(home.sql(f"SELECT * FROM {t}") for t in tables)]

    old_store.restore(home)
    with closing(sqlite3.connect(home.store)) as db, db:  # Copies, for a migration to work on.
        db.execute(
            "WITH RECURSIVE copy (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < 400)"
            " INSERT INTO sighting SELECT thread, reading + 100 * n, key, family, seq, at, model,"
            " input, cache_read, cache_write, cache_write_1h, output, tier, branch, visible,"
            " purpose, 1, 0 FROM sighting, copy"
        )
    original, old = home.store.read_bytes(), state()
    with database.opened(home.store):
        migrated = state()
    home.run("status")  # It also applies today's masking rules, in a transaction of its own.
    new = state()
    assert (old[0], new[0]) == ([(3,)], [(len(STEPS),)])
    totals = home.totals()
    while killer.landed < kills:
        remove_store(home)
        home.store.write_bytes(original)
        killer.strike(
            home.spawn("daemon", "run" if victim == "daemon" else "status"),
            lambda process: is_writing(process) and not home.log(),  # That begins afterwards.
            home.log,
        )
        if not home.log():
            assert state() in (old, migrated, new)
        home.folders.log.unlink(missing_ok=True)
        assert home.totals() == totals
        assert home.sql("PRAGMA integrity_check") == [("ok",)]
