import json
import socket
import threading

import psutil
import pytest

from agentctx.client import daemon_process
from agentctx.client.remote import encoded
from agentctx.core import caller, locks
from agentctx.daemon import report_helper
from tests.support.home import until
from tests.support.transcripts import Claude

AUDIT = "audit", "--all", "--days", "0"


def helpers(daemon):
    alive = (each for each in psutil.Process(daemon.pid).children() if each.status() != "zombie")
    return [each for each in alive if report_helper.__name__ in each.cmdline()]


def served(home):
    done = home.cli(*AUDIT, "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    return None if "sqlite3" in done.stderr else json.loads(done.stdout)


def test_one_helper_answers_audits_is_replaced_if_it_dies_and_ends_with_the_daemon(home):
    home.add(session := Claude().read("a.py").read("a.py"))
    alone = home.json(*AUDIT)
    daemon = home.start_daemon()
    until(lambda: daemon_process.inquire(caller.current()))
    home.json("usage")
    assert not helpers(daemon)
    assert until(lambda: served(home)) == alone
    assert "No session's id begins" in home.cli("audit", "--session", "x", code=2).stderr
    home.add(session.read("b.py"))
    assert until(lambda: served(home))["totals"]["requests"] == 3

    (first,) = helpers(daemon)
    first.kill()
    assert home.json(*AUDIT)["totals"]["requests"] == 3
    until(lambda: served(home))
    (second,) = helpers(daemon)
    daemon.kill()
    until(lambda: not second.is_running() or second.status() == "zombie")


@pytest.mark.slow
def test_a_suspended_helper_holds_up_no_audit_and_does_not_outlive_the_daemon(home):
    home.add(Claude().read("a.py"))
    daemon = home.start_daemon()
    expected = until(lambda: served(home))
    (first,) = helpers(daemon)
    first.suspend()
    assert home.json(*AUDIT) == expected
    assert not first.is_running()
    until(lambda: served(home))
    (second,) = helpers(daemon)
    second.suspend()
    home.cli("daemon", "stop")
    until(lambda: not second.is_running())


def test_the_helper_ends_when_idle_but_not_while_it_answers(home):
    home.add(Claude().read("a.py"))
    (ours, link), (client, connection) = socket.socketpair(), socket.socketpair()
    home.totals()
    home.add(Claude("s2").read("a.py"))
    with ours, link, client, connection:
        with locks.opened(f"{home.folders.store}.lock") as lock:
            assert lock.acquire()  # The audit must wait for it.
            socket.send_fds(ours, [b"."], [connection.fileno()])
            request = {"op": "audit", "params": {"everywhere": True, "days": 0}}
            ours.sendall(encoded([caller.current(), request]))
            (serving := threading.Thread(target=report_helper.serve, args=[link, 0.05])).start()
            serving.join(0.3)
            assert serving.is_alive()
        with client.makefile() as lines:
            assert json.loads(lines.readline())["result"]["totals"]["requests"] == 2
        until(lambda: not serving.is_alive())
