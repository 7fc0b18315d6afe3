import os
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from agentctx.operations.team.push import JOB
from agentctx.store import database, jobs
from tests.daemon.test_alerts import fail, look
from tests.daemon.test_schedule import configure, tick, work
from tests.support.home import until
from tests.support.transcripts import Claude

pytestmark = pytest.mark.slow

# As when a machine's clock is set, the monotonic one goes on. freezegun would move both.
WITH_A_CLOCK = """
import os, time
real = time.time
time.time = lambda: real() + float(os.readlink(os.path.expanduser("~/clock")))
"""


def start_daemon(home):
    """Start a daemon that goes by the clock in the home folder, as its workers do."""
    folder = home.write("site/sitecustomize.py", WITH_A_CLOCK).parent
    return home.start_daemon(env={"PYTHONPATH": str(folder)})


def set_clock(home, to):
    ahead = datetime.fromisoformat(f"{to}Z") - datetime.now(UTC)
    (home.path / "clock.new").symlink_to(str(ahead.total_seconds()))
    os.replace(home.path / "clock.new", home.path / "clock")


def test_a_jump_of_the_clock_neither_skips_nor_repeats_a_digest(home):
    configure(home)
    work(home, "2026-03-05")
    set_clock(home, "2026-03-04 12:00")
    daemon = start_daemon(home)
    until(lambda: home.sql("SELECT 1 FROM fact WHERE name = 'scheduling'"))
    for count, (to, worked) in enumerate(
        [
            ("2026-03-09 09:30", "2026-03-06"),  # A laptop wakes.
            ("2056-03-07 12:00", "2026-03-10"),  # The clock is wrong by thirty years,
            ("2026-03-16 09:30", "2026-03-11"),  # and is put right.
        ],
        1,
    ):
        work(home, worked)
        until(lambda count=count: home.stored() == 3 * (count + 1))
        set_clock(home, to)
        until(lambda count=count: tick(home) == count)
    assert (daemon.poll(), "level=error" in home.log()) == (None, False)
    assert tick(home, "2026-03-09 09:31", "2026-03-16 09:31") == 3


@pytest.mark.parametrize("years", [-30, 30])
def test_a_jump_of_the_clock_changes_no_total(home, years):
    """The files' times jump with it, and one is written again within the same instant."""
    set_clock(home, "2026-03-04 12:00")
    session = Claude().turn()
    path = home.add(session)
    start_daemon(home)
    until(lambda: home.stored() == 1)
    for count, year in enumerate([2026 + years, 2026 + years, 2026], 2):
        set_clock(home, f"{year}-03-04 12:00")
        session.now = datetime(year, 3, 4, 12, tzinfo=UTC)
        home.write(path, session.turn().data[path.stat().st_size :], "ab")
        os.utime(path, (session.now.timestamp(),) * 2)
        until(lambda count=count: home.stored() == count)
    (clean := home.another()).add(session)
    assert home.json("usage")["rows"] == clean.run("usage")["rows"]
    assert "level=error" not in home.log()


@pytest.mark.parametrize("days", [-400, 400])
def test_a_jump_of_the_clock_neither_repeats_nor_silences_alerts(home, days):
    session = fail(Claude().prompt(), 4)
    assert look(home, session) == ["`make` failed 4 times in a row"]
    assert look(home, session, days=days) == look(home, session, seconds=30) == []
    for jump, command in ((days, "tox"), (-days, "nox")):
        other = fail(
            Claude(command, at=session.wait(days=jump, hours=1).now.isoformat()), 4, command
        )
        assert look(home, other) == [f"`{command}` failed 4 times in a row"]


@pytest.mark.parametrize("days", [-400, 400])
def test_a_jump_of_the_clock_does_not_stall_the_team_push(home, days):
    def is_due(at):
        with freeze_time(at):
            return home.run("team_push_due")["due"]

    home.configure('[team]\nurl = "postgresql://db.invalid/team"\nevery_minutes = 30')
    now = datetime(2026, 3, 4, tzinfo=UTC)
    for pushed, then in ((now, now + timedelta(days)), (now + timedelta(days), now)):
        with database.opened(home.store) as db:
            jobs.record(db, jobs.Run(JOB, "", int(pushed.timestamp() * 1000), {"error": None}))
        assert (is_due(pushed + timedelta(minutes=29)), is_due(then)) == (False, True)
