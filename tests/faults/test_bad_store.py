"""A store that is read-only or damaged."""

import json
import os
import random
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from agentctx.core.errors import AgentctxError
from agentctx.store import database
from tests.doctor.support import unprivileged
from tests.faults import old_store
from tests.faults.disks import Disk
from tests.support.agent import Agent
from tests.support.home import PROGRAM, until
from tests.support.transcripts import Claude, mixed_history

pytestmark = pytest.mark.slow

PAGE = 4096
READ_ONLY = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0"'
AUDIT = "audit", "--all", "--days", "0"


@pytest.mark.parametrize("how", ["mount", "mount, with a log", "file's mode", "folder's mode"])
def test_a_read_only_store_still_answers_and_says_so(home, how):
    def run(*args):
        return subprocess.run([*program, *args, "--json"], capture_output=True, text=True)

    home.add(*mixed_history())
    home.run("status")
    with closing(sqlite3.connect(home.store)) as other:
        if "log" in how:  # While it is open, what is stored stays in the write-ahead log.
            other.execute("SELECT * FROM fact").fetchall()
        totals = home.totals()
        home.add(Claude("late").turn())
        if "mount" in how:
            program = Disk(home, home.folders.data, READ_ONLY).program
        else:
            program = [*unprivileged(), PROGRAM]
            (home.store if "file" in how else home.folders.data).chmod(0o500)
        before = sorted(home.folders.data.iterdir())
        for done in (run("usage"), run(*AUDIT)):
            assert "may not be up to date" in done.stderr and "read-only" in done.stderr
            assert (done.returncode, json.loads(done.stdout)["totals"]) == (0, totals)
        refused = run("forget", "--session", "s1", "--yes")
        assert (refused.returncode, "unexpected" in refused.stderr) == (1, False), refused.stderr
        assert sorted(home.folders.data.iterdir()) == before
    home.folders.data.chmod(0o700)
    home.store.chmod(0o600)
    assert home.totals()["requests"] == totals["requests"] + 1


def test_the_daemon_catches_up_when_the_store_is_writable_again(home):
    home.add(Claude(cwd=home.path).turn())
    home.totals()
    home.add(Claude("late").turn())
    disk = Disk(home, home.folders.data, READ_ONLY)
    daemon = disk.start_daemon()
    until(lambda: "job=ingest" in home.log() and "is read-only" in home.log())
    answer = Agent(home).usage()
    assert "1 request" in answer and "may not be up to date" in answer
    disk.shell('mount -o remount,bind,rw "$0"')
    until(lambda: home.stored() == 2)
    assert (daemon.poll(), "Traceback" in home.log()) == (None, False)


def test_a_read_only_store_that_needs_a_migration_is_refused(home):
    old_store.restore(home)
    assert "is read-only" in Disk(home, home.folders.data, READ_ONLY).cli("usage", code=1).stderr


def test_a_store_that_is_written_while_it_is_read_without_locks_gives_no_answer(home):
    home.totals()
    disk = Disk(home, home.folders.data, READ_ONLY)
    reading = database.opened(disk.seen(home.store))
    with pytest.raises(AgentctxError, match="changed while"), reading:
        home.sql("INSERT INTO fact VALUES ('meanwhile', 1)")


def overwrite(home, start, data):
    with home.store.open("r+b") as file:
        file.seek(start)
        file.write(data)


def garble_table(home):
    ((page,),) = home.sql("SELECT rootpage FROM sqlite_master WHERE name = 'thread'")
    overwrite(home, (page - 1) * PAGE, random.Random(1).randbytes(PAGE))


DAMAGE = {
    "header": lambda home: overwrite(home, 0, bytes(100)),
    "cut short": lambda home: os.truncate(home.store, 3 * PAGE + 17),
    "all but the start": lambda home: overwrite(home, 2 * PAGE, b"\xa5" * 99 * PAGE),
    "a table's page": garble_table,
    "schema": lambda home: overwrite(home, 0, home.store.read_bytes().replace(b"TABLE", b"TUBLE")),
    "events": lambda home: home.sql("UPDATE segment SET events = substr(events, 1, 9)"),
    "text": lambda home: home.sql("UPDATE thread SET native = native || CAST(x'ff' AS TEXT)"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_is_left_untouched_with_a_remedy_that_works(home, damage):
    home.add(*mixed_history())
    totals = home.totals()
    DAMAGE[damage](home)
    damaged = home.store.read_bytes()
    message = home.cli(*AUDIT, code=1).stderr
    assert "is damaged" in message
    assert home.store.read_bytes() == damaged
    aside = home.json(*message.splitlines()[-1].split()[1:])["set_aside"]
    assert (home.audit()["totals"], Path(aside).read_bytes()) == (totals, damaged)


def test_damage_to_what_can_be_made_again_is_passed_over(home):
    home.add(*mixed_history())
    before = home.json(*AUDIT)
    home.sql("UPDATE summary SET figures = substr(figures, 1, 9)")
    for ending in ("-wal", "-shm", ".lock"):
        home.write(f"{home.store}{ending}", random.Random(1).randbytes(9 * PAGE))
    assert home.json(*AUDIT) == before


def test_a_store_damaged_under_the_daemon_is_rebuilt_without_a_restart(home):
    home.add(Claude(cwd=home.path).turn())
    daemon, agent = home.start_daemon(), Agent(home)
    until(lambda: "read transcripts" in home.log())
    until(lambda: not os.path.exists(f"{home.store}-wal"))  # Or the log would repair it.
    DAMAGE["all but the start"](home)
    home.add(Claude("late").turn())
    until(lambda: "job=ingest" in home.log())
    assert "is damaged" in agent.usage()
    assert home.json("daemon", "status", code=1)["running"]
    home.cli(*home.cli("usage", code=1).stderr.splitlines()[-1].split()[1:])
    until(lambda: home.stored() == 2)
    assert "1 request" in agent.usage()
    assert (daemon.poll(), home.log().count("job=ingest")) == (None, 1)
