import os
import random
import shutil
import sqlite3
import stat
from contextlib import closing
from datetime import datetime, timedelta

import msgspec
import pytest
from freezegun import freeze_time

from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.operations import base, older_daemon
from agentctx.operations.store.rescue import rescue_store
from agentctx.store import backups, damage, database, migrations
from tests.faults import old_store
from tests.support.home import until
from tests.support.transcripts import Claude, mixed_history

PAGE = 4096


def rescue(home, file=None):
    caller = Caller(str(home.path), str(home.path), home.env)
    return rescue_store(caller, home.folders, base.unwatched, file)


@pytest.fixture
def only_copy(home):
    """A store of 1,200 requests whose transcripts are gone."""
    for n in range(30):
        session = Claude(f"s{n}")
        for step in range(40):
            session.read(f"{'deep/' * 30}{step}.py")
        home.add(session)
    home.totals()
    shutil.rmtree(home.path / ".claude")
    return home


def test_a_few_backups_are_kept_and_they_reach_back_over_a_month(home):
    home.add(Claude().turn())
    home.totals()
    for day in range(0, 80, 4):
        with freeze_time(datetime(2026, 4, 1) + timedelta(day)):
            assert home.run("backup_due")["due"]
            home.run("daily_backup")
            assert not home.run("backup_due")["due"]
    kept = backups.listed(home.store)
    assert [each.path.name[4:8] for each in kept] == ["0616", "0612", "0604", "0503"]
    assert {stat.S_IMODE(each.path.stat().st_mode) for each in kept} == {0o600}


def test_a_damaged_store_does_not_replace_a_good_backup(home):
    home.add(*mixed_history())
    home.totals()
    home.run("daily_backup")
    before = backups.listed(home.store)
    home.sql("UPDATE segment SET events = substr(events, 1, 9)")
    with freeze_time(datetime.now() + timedelta(2)), pytest.raises(AgentctxError, match="damaged"):
        home.run("daily_backup")
    assert list(before[0].path.parent.iterdir()) == [before[0].path]


def test_a_backup_in_the_old_format_precedes_a_migration(home):
    old_store.restore(home)
    home.totals()
    (kept,) = backups.listed(home.store)
    with closing(sqlite3.connect(kept.path)) as db:
        assert (kept.occasion, db.execute("PRAGMA user_version").fetchone()) == ("format-3", (3,))


@pytest.mark.parametrize("loss", ["emptied", "deleted"])
def test_a_lost_store_is_noticed_and_comes_back_from_its_backup(only_copy, loss):
    home = only_copy
    before = home.audit()["ledger"]
    home.run("daily_backup")
    if loss == "emptied":
        home.store.write_bytes(b"")
        assert "cut to nothing" in home.cli("usage", code=1).stderr
    else:
        home.store.unlink()
        home.add(Claude("s1").prompt())
        assert "only in its backups" in home.cli("usage").stderr
        for day in range(1, 90, 20):  # The new store's own backups do not push the old one out.
            with freeze_time(datetime.now() + timedelta(day)):
                home.run("daily_backup")
    assert "store rescue" in str(
        home.json("doctor", "--only", "store", code=int(loss == "emptied"))
    )
    home.cli("store", "rescue", "--yes")
    assert (home.audit()["ledger"], home.cli("usage").stderr) == (before, "")


def garble(home, page):
    with home.store.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(random.Random(page).randbytes(PAGE))


@pytest.mark.parametrize("table", [None, "thread", "sighting", "segment", "reading"])
def test_a_lost_header_or_root_page_costs_next_to_nothing(only_copy, table):
    home = only_copy
    pages = home.sql("SELECT rootpage FROM sqlite_master WHERE name = ?", table)
    garble(home, pages[0][0] if pages else 1)
    damaged = home.store.read_bytes()
    result = rescue(home)
    assert result["totals"]["requests"] >= (1150 if table == "sighting" else 1200)
    assert home.audit()["totals"] == result["totals"]
    assert backups.set_aside(home.store)[0].read_bytes() == damaged


@pytest.mark.parametrize("seed", range(3))
def test_random_damage_never_adds_a_request_and_a_backup_makes_up_for_it(only_copy, seed):
    home, dice = only_copy, random.Random(seed)
    totals = home.totals()
    home.run("store_backup", file="copy.db")
    pages = home.store.stat().st_size // PAGE
    for page in dice.sample(range(1, pages), pages // 10):
        garble(home, page)
    os.truncate(home.store, (pages - 2) * PAGE + 100)
    assert 700 < rescue(home)["totals"]["requests"] <= 1200
    assert rescue(home, "copy.db")["totals"] == totals


def test_what_is_only_in_the_write_ahead_log_is_rescued(only_copy):
    home = only_copy
    with closing(sqlite3.connect(home.store)) as holder:
        holder.execute("SELECT * FROM fact").fetchall()
        late = home.add(Claude("late").turn())
        home.totals()
        late.unlink()
        for ending in ("", "-wal"):
            shutil.copy(f"{home.store}{ending}", home.path / f"lost.db{ending}")
    os.truncate(home.path / "lost.db", home.store.stat().st_size - PAGE)
    fresh = home.another()
    rescue(fresh, str(home.path / "lost.db"))
    assert fresh.rows("session")["late"] == 1


@pytest.mark.parametrize("loaded", [False, True])
def test_a_dump_of_an_older_store_is_rescued(home, loaded):
    old_store.restore(old := home.another())
    with closing(sqlite3.connect(old.store)) as db:
        dump = home.write("dump.sql", "\n".join(db.iterdump()))
    if loaded:
        home.store.parent.mkdir(parents=True)
        with closing(sqlite3.connect(home.store)) as db:
            db.executescript(dump.read_text())
        assert "store rescue" in home.cli("usage", code=1).stderr
    rescue(home, None if loaded else "dump.sql")
    assert home.audit()["totals"] == old_store.REPORTED["audit"]["totals"]


def test_another_programs_database_is_not_replaced(home):
    home.store.parent.mkdir(parents=True)
    home.sql("CREATE TABLE recipes (name)")
    assert "another program's" in home.cli("store", "rescue", "--yes", code=1).stderr


def test_the_daemon_makes_a_backup_and_a_newer_copy_does_not_migrate_under_it(home, monkeypatch):
    home.add(Claude().turn())
    home.start_daemon()
    monkeypatch.setattr(older_daemon, "RETIRING", 0)
    migrations.STEPS.append("CREATE TABLE later (x)")
    try:
        with pytest.raises(AgentctxError, match="would stop recording"):
            home.totals()
    finally:
        migrations.STEPS.pop()
    home.add(Claude("late").turn())
    until(lambda: home.stored() == 2 and backups.listed(home.store))


def test_new_masking_rules_reach_a_backup_and_a_merged_store(home):
    home.add(Claude().shell("deploy --password=PLACEHOLDER"))
    home.totals()
    shutil.rmtree(home.path / ".claude")
    ((packed,),) = home.sql("SELECT events FROM segment")
    events = damage.unpack(packed)
    events[0].command = "deploy --password=hunter2hunter2"
    home.sql("UPDATE segment SET events = ?", msgspec.msgpack.encode(events))
    home.sql("DELETE FROM fact WHERE name = 'masking'")
    with database.opened(home.store) as db, backups.turn(home.store):
        kept = backups.keep(db, home.store)
    other = home.another()
    other.run("store_merge", file=str(kept))
    assert b"hunter2" in kept.read_bytes()
    home.totals()
    for path in (kept, home.store, other.store):
        assert (b"deploy" in path.read_bytes(), b"hunter2" in path.read_bytes()) == (True, False)
