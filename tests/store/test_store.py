import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentctx.core import locks
from agentctx.core.errors import AgentctxError
from agentctx.ingest import catchup
from agentctx.store import database, migrations
from tests.support.transcripts import Claude, mixed_history


def test_a_new_migration_keeps_the_history_and_a_failing_one_changes_nothing(home, monkeypatch):
    home.add(Claude().turn())
    before = home.totals()
    step = "CREATE TABLE later (x)"
    monkeypatch.setattr(database, "STEPS", [*migrations.STEPS, f"{step}; nonsense"])
    with pytest.raises(sqlite3.OperationalError):
        home.totals()
    monkeypatch.setattr(database, "STEPS", [*migrations.STEPS, step])
    assert home.totals() == before
    assert home.sql("PRAGMA user_version") == [(len(migrations.STEPS) + 1,)]


def test_a_newer_store_is_refused_untouched(home):
    home.totals()
    home.sql("PRAGMA user_version = 999")
    before = home.store.read_bytes()
    assert "newer agentctx" in home.cli("usage", code=1).stderr
    assert home.store.read_bytes() == before


@pytest.mark.parametrize("kept", [0, 8192])
def test_a_damaged_store_is_refused_untouched_with_a_remedy_that_works(home, kept):
    home.add(*mixed_history())
    before = home.totals()
    damaged = home.store.read_bytes()[:kept].ljust(home.store.stat().st_size, b"\xa5")
    home.store.write_bytes(damaged)
    message = home.cli("usage", code=1).stderr
    assert "damaged" in message
    assert home.store.read_bytes() == damaged
    home.cli(*message.splitlines()[-1].split()[1:])
    assert home.totals() == before


def test_another_programs_database_is_left_alone(home):
    sqlite3.connect(home.path / "theirs.db").execute("CREATE TABLE t (x)").connection.close()
    with pytest.raises(AgentctxError, match="another program's database"):
        home.totals(env={"CRAM_AUDIT_DB": "theirs.db"})


@pytest.mark.parametrize(("path", "kept"), [("~/other/audit.db", True), (":memory:", False)])
def test_the_store_can_be_moved_or_kept_only_for_one_command(home, path, kept):
    home.add(Claude().turn())
    assert home.totals(env={"AGENTCTX_AUDIT_DB": path})["requests"] == 1
    assert ((home.path / "other/audit.db").exists(), home.store.exists()) == (kept, False)


def test_commands_that_start_together_all_get_the_same_answer(home):
    home.add(*mixed_history())
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: home.json("audit", "--all", "--days", "0"), range(6)))
    assert all(answer == answers[0] for answer in answers)
    assert home.store.stat().st_mode & 0o077 == 0


def test_a_suspended_reader_is_named_rather_than_waited_for_without_end(home, monkeypatch):
    home.totals()
    home.add(Claude().turn())
    monkeypatch.setattr(catchup, "STALLED_SECONDS", 0)
    with locks.opened(f"{home.store}.lock") as lock:
        assert lock.acquire()
        with pytest.raises(AgentctxError, match="suspended"):
            home.totals()
    assert home.totals()["requests"] == 1
