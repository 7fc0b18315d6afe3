"""A backlog so long that the daemon leaves it to a worker."""

import sqlite3
from contextlib import closing

import psutil
import pytest

from agentctx.core import locks
from agentctx.ingest.planning import LONG
from tests.faults.killing import has_state, workers
from tests.support.agent import Agent
from tests.support.home import until
from tests.support.transcripts import Claude

pytestmark = pytest.mark.slow

REQUESTS = (LONG >> 20) + 1


@pytest.fixture
def held_up(home):
    """A daemon, its worker, and the lock that the worker is waiting for."""
    home.totals()
    paths = [
        home.add(Claude(f"s{n}", home.path).shell("ls", size=1 << 20)) for n in range(REQUESTS)
    ]
    with locks.opened(f"{home.store}.lock") as lock:
        lock.wait()
        daemon = psutil.Process(home.start_daemon().pid)
        (worker,) = until(lambda: workers(daemon, "the backlog"))
        yield daemon, worker, lambda: lock.reopen(f"{home.store}.lock")
    for path in paths:
        path.unlink()


def test_agents_are_answered_during_a_long_read(home, project, held_up):
    *_, let_go = held_up
    reader, asker = Agent(home, cwd=project.root), Agent(home)
    assert "still reading" in asker.usage()
    with closing(sqlite3.connect(home.store, timeout=30)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert "def open_lid" in reader.call("read_smart", path="kettle/lid.py")
        assert home.sql("SELECT tool FROM look") == []
    assert until(lambda: home.sql("SELECT tool FROM look")) == [("read",)]
    let_go()
    answer = until(lambda: "still reading" not in (text := asker.usage()) and text, 60)
    assert f"{REQUESTS} requests" in answer
    until(lambda: "read a large backlog" in home.log())


def test_new_replies_are_stored_while_the_rest_waits(home, held_up):
    daemon, _, let_go = held_up
    skims = "SELECT count(*) FROM reading WHERE parser < 0"
    with locks.holding(f"{home.store}.skims.lock"):  # As by a reader that is suspended.
        let_go()
        until(lambda: "read a large backlog" in home.log(), 60)
        home.add(Claude("new").turn())
        until(lambda: home.stored() == REQUESTS + 1)
        assert home.sql(skims) == [(REQUESTS,)]
        daemon.kill()
    home.start_daemon()
    until(lambda: "read the rest of the backlog" in home.log(), 60)
    assert home.sql(skims) == [(0,)]


def test_a_killed_worker_is_replaced(home, held_up):
    daemon, worker, let_go = held_up
    worker.kill()
    until(lambda: "ended with status -9" in home.log())
    until(lambda: workers(daemon, "the backlog"))
    let_go()
    until(lambda: home.stored() == REQUESTS, 60)


@pytest.mark.parametrize("ending", [psutil.Process.kill, psutil.Process.terminate])
def test_no_worker_outlives_the_daemon(home, held_up, ending):
    daemon, worker, _ = held_up
    ending(daemon)
    until(lambda: has_state(worker) and has_state(daemon))
    assert home.stored() == 0
