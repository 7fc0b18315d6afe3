from datetime import datetime, timedelta

import pytest
from freezegun import freeze_time

from agentctx.core import caller
from agentctx.core.errors import AgentctxError
from agentctx.daemon import jobs
from agentctx.operations import table
from tests.support.home import until
from tests.support.transcripts import Claude


def configure(home, schedule="", command="cat >> inbox; echo sent >> count"):
    home.configure(f"[schedule]\n{schedule}\n[notify]\ndesktop = false\ncommand = '{command}'")


def work(home, *days):
    for day in days:
        session = Claude(f"s{day}", at=f"{day}T00:00Z").read("big.py", size=40_000)
        home.add(session.turn().turn())


def tick(home, *times, zone="UTC"):
    """Returns how many digests have been delivered so far."""
    for time in times:
        with freeze_time(time):
            home.run("weekly_digest", env={"TZ": zone})
    count = home.path / "count"
    return len(count.read_text().split()) if count.exists() else 0


def saved(home):
    return sorted(path.name for path in home.folders.digests.glob("*"))


def test_the_digest_comes_once_at_its_time_saved_first(home):
    configure(home, command='test -s "$AGENTCTX_DIGEST_HTML" && cat > inbox && echo sent >> count')
    work(home, "2026-02-25", "2026-03-03", "2026-03-05")
    assert tick(home, "2026-03-04 12:00", "2026-03-09 08:59") == 0
    assert tick(home, "2026-03-09 09:00", "2026-03-09 09:01", "2026-03-16 08:59") == 1
    assert saved(home) == ["2026-03-09.html", "2026-03-09.md"]
    text = (home.path / "inbox").read_text()
    assert all(part in text for part in ("2 sessions, up 100% on the week before", "/work/kettle"))
    assert text.count("Top fix") == 1
    assert len(text.split()) < 160


def test_a_laptop_that_was_off_for_weeks_gets_one_digest_that_covers_them(home):
    configure(home)
    work(home, "2026-03-05")
    assert tick(home, "2026-03-04 12:00", "2026-04-01 12:00", "2026-04-01 12:01") == 1
    assert "the 28 days" in (home.path / "inbox").read_text()


def test_an_empty_week_sends_nothing(home):
    configure(home)
    work(home, "2026-01-05")
    assert (tick(home, "2026-03-04 12:00", "2026-03-09 09:00"), saved(home)) == (0, [])


@pytest.mark.parametrize(
    ("day", "time", "first_at"),
    [("2026-03-08", "02:30", "07:30"), ("2026-11-01", "01:30", "05:30")],
    ids=["an hour that is skipped", "an hour that comes twice"],
)
def test_a_change_of_the_clocks_gives_exactly_one_digest(home, day, time, first_at):
    configure(home, f'digest_day = "Sunday"\ndigest_at = "{time}"\nquiet_hours = ""')
    work(home, day)
    times = [datetime.fromisoformat(day) + timedelta(minutes=30 * n) for n in range(8, 20)]
    counts = [tick(home, each, zone="America/New_York") for each in times]
    assert counts == [int(f"{each:%H:%M}" >= first_at) for each in times]


def test_flying_west_or_setting_the_clock_back_repeats_nothing(home):
    configure(home)
    work(home, "2026-03-05")
    assert tick(home, "2026-03-04 12:00", "2026-03-09 08:00", zone="Europe/Paris") == 1
    assert (
        tick(home, "2026-03-09 14:00", "2026-03-08 12:00", "2026-03-09 15:00", zone="US/Eastern")
        == 1
    )


def test_in_quiet_hours_it_is_saved_and_announced_only_afterwards(home):
    configure(home)
    work(home, "2026-03-05")
    assert (
        tick(home, "2026-03-04 12:00", "2026-03-09 23:00", "2026-03-10 07:59"),
        len(saved(home)),
    ) == (0, 2)
    assert tick(home, "2026-03-10 08:00", "2026-03-10 08:01") == 1


def test_the_digest_can_be_turned_off(home):
    configure(home, "digest = false")
    work(home, "2026-03-05")
    assert tick(home, "2026-03-04 12:00", "2026-03-09 09:00") == 0
    assert home.json("daemon", "status")["next_digest"] is None


def test_failed_deliveries_are_shown_and_only_the_desktop_is_tried_again(home):
    home.configure("[notify]\ncommand = 'echo x >> count; echo no mail server >&2; exit 3'")
    work(home, "2026-03-05")
    assert tick(home, "2026-03-04 12:00", "2026-03-09 09:00", "2026-03-09 09:30") == 1
    failures = {
        each["channel"]: each for each in home.json("daemon", "status")["failed_deliveries"]
    }
    assert [failures[name]["at"][11:16] for name in ("command", "desktop")] == ["09:00", "09:30"]
    assert "exited with 3. no mail server" in home.cli("daemon", "status").stdout
    configure(home)
    home.cli("digest", "--days", "0", "--send")
    assert home.json("daemon", "status")["failed_deliveries"] == []


def test_the_audit_runs_once_a_day_and_a_failing_job_stops_no_other(home):
    configure(home)
    work(home, "2026-03-05")
    home.write(home.folders.digests, "a file where the folder should be")
    for time in ("2026-03-07 07:00", "2026-03-07 08:00", "2026-03-07 20:00", "2026-03-10 10:00"):
        with freeze_time(time):
            jobs.tick(caller.current(), jobs.JobRunner(), table.call)
    assert home.sql("SELECT job, period FROM run") == [
        ("audit", "2026-03-07"),
        ("audit", "2026-03-10"),
    ]
    assert home.json("daemon", "status")["last_audit"]["findings"][0]["id"] == "oversized-results"
    home.folders.digests.unlink()
    assert tick(home, "2026-03-10 10:01") == 1


def test_a_daemon_that_starts_after_a_missed_digest_sends_it(home):
    configure(home, 'quiet_hours = ""')
    work(home, "2026-03-05")
    tick(home, "2026-03-04 12:00")
    home.start_daemon()
    until(lambda: "command=delivered" in home.log())
    assert len(home.json("digest")["past"]) == 1
    assert ".md" in home.cli("digest", "--list").stdout


def test_the_digest_on_demand_has_the_audits_figures_and_saves_nothing(home):
    work(home, "2026-03-05")
    digest, audit = home.json("digest", "--days", "0"), home.audit()
    assert (digest["totals"], digest["findings"], saved(home)) == (
        audit["totals"],
        audit["findings"],
        [],
    )
    assert "No sessions" in home.cli("digest").stdout


@pytest.mark.parametrize(
    "line", ['digest_at = "25:00"', 'digest_day = "someday"', 'quiet_hours = "22:00"']
)
def test_a_schedule_that_makes_no_sense_is_refused(home, line):
    configure(home, line)
    with pytest.raises(AgentctxError, match="such as"):
        home.run("status")


def test_a_late_digest_leaves_no_day_out_and_is_not_followed_at_once_by_another(home):
    configure(home)
    assert tick(home, "2026-03-04 12:00", "2026-03-09 09:00") == 0
    work(home, "2026-03-10")
    assert tick(home, "2026-03-17 08:30") == 1
    work(home, "2026-03-25")
    assert tick(home, "2026-03-30 08:55", "2026-03-30 09:00") == 2


def test_a_digest_held_back_by_quiet_hours_outlasts_an_empty_week(home):
    configure(home, 'digest_day = "sun"\ndigest_at = "23:00"')
    work(home, "2026-03-05")
    assert tick(home, "2026-03-04 12:00", "2026-03-08 23:00") == 0
    assert tick(home, "2026-03-16 09:00", "2026-03-16 09:01") == 1
