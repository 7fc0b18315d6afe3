import json
import random
from datetime import timedelta

import pytest
from freezegun import freeze_time

from tests.subscription.support import (
    OPENED,
    RESET,
    claude_works,
    codex,
    limits,
    points,
    read,
    show,
    work,
)
from tests.support.transcripts import Claude


def used(home, **params):
    windows = limits(home, **params)["windows"]
    return [(each["limit"], each["minutes"], each["used_percent"]) for each in windows]


def cache(home, **utilization):
    fetched = {"fetchedAtMs": (RESET - 3600) * 1000, "utilization": utilization}
    home.write(".claude.json", json.dumps({"projects": {}, "cachedUsageUtilization": fetched}))


def test_jitter_makes_no_second_window_and_a_stale_reading_lowers_none(home):
    session = read(read(read(codex(), 10, RESET - 7), 30, RESET + 8), 31)
    home.add(session, read(codex("idle", 60), 12))
    (window,) = limits(home)["windows"]
    assert (window["used_percent"], window["resets_at"]) == (31, "2026-03-02T14:00:00+00:00")


def test_a_fork_does_not_read_its_parents_limits_anew(home):
    parent = work(codex(), [10, 11])
    home.add(parent, forked := parent.fork("t2"))
    forked.lines[1:-1] = [ln | {"timestamp": forked.lines[0]["timestamp"]} for ln in parent.lines]
    home.add(forked)
    assert limits(home)["windows"][0]["read_at"] == parent.now.isoformat()


def test_a_window_that_the_provider_restarts_is_two(home):
    home.add(work(codex(), [70, 71, 72, 1, 2, 3, 4]))
    assert used(home) == [(None, 300, 72), (None, 300, 4)]
    assert limits(home, 30)["windows"][1]["forecast"]["used_percent"] == 4


def test_an_unused_window_whose_reset_moves_with_the_clock_is_one(home):
    session = read(read(codex(), 0).wait(hours=1), 0, RESET + 3600).wait(hours=1)
    home.add(read(session, 2, RESET + 7200))
    assert used(home) == [(None, 300, 2)]


@pytest.mark.parametrize(
    "window", [{"window_minutes": 299, "resets_in_seconds": 9000}, {"resets_at": RESET}]
)
def test_older_and_sparser_readings_of_codex(home, window):
    home.add(read(codex(), 0, primary=window | {"used_percent": 7.5}))
    assert used(home) == [(None, 300, 7.5)]


def test_a_refusal_is_a_full_window_and_a_stop(home):
    said = {"status": "rejected", "rateLimitType": "five_hour", "resetsAt": RESET}
    session = Claude().reply(input=9).wait(hours=3)
    session.model = "<synthetic>"
    home.add(session.reply(output=0, quotaLimits=said).reply(output=0, quotaLimits=said))
    result = limits(home)
    (window,), (limit,) = result["windows"], result["limits"]
    assert (window["used_percent"], window["refused"]) == (100, True)
    assert (limit["stopped"], limit["stopped_minutes"]) == (1, 119)
    assert (window["elsewhere_points"], window["sessions"]) == (None, [])
    assert "Too few readings" in result["missing"][0]["what"]


def test_claude_codes_cache_is_kept_and_a_window_that_has_reset_is_past(home):
    week = {"percent": 9, "resets_at": "2026-03-06T00:00:00.2+00:00"}
    scoped = week | {"kind": "weekly_scoped", "scope": {"model": {"display_name": "Opus"}}}
    five = {"utilization": 33, "resets_at": "2026-03-02T14:00:00+00:00"}
    listed = [week | {"kind": "weekly_all", "percent": 20}, scoped, 3]
    cache(home, five_hour=five, seven_day=None, limits=listed)
    expected = [(None, 300, 33), (None, 10080, 20), ("opus", 10080, 9)]
    assert used(home) == expected
    home.write(".claude.json", "{broken")
    assert used(home) == expected
    assert [bool(each["forecast"]) for each in limits(home)["windows"]] == [False, True, True]


def test_a_status_line_is_dated_by_its_response_unless_it_knows_more_than_that(home):
    session = claude_works(home, "s1", [10])
    show(home, session, 10, hours=2)
    assert limits(home)["windows"][0]["read_at"] == session.now.isoformat()
    show(home, session, 25, hours=3)
    assert limits(home)["windows"][0]["read_at"] == (session.now + timedelta(hours=3)).isoformat()


def test_limits_of_any_shape_leave_the_status_line_whole(home):
    rng = random.Random(1)
    atoms = [None, True, -1, 3.5, 1e300, float("nan"), 10**30, "x", "\ud800", [], {}, RESET]
    for _ in range(40):
        window = {"used_percentage": rng.choice(atoms), "resets_at": rng.choice(atoms)}
        kind = rng.choice(["five_hour", "seven_day\ud800", "other"])
        said = rng.choice([{kind: window}, {kind: window}, {kind: rng.choice(atoms)}, "x"])
        assert "today" in home.run("statusline", session="s1", rate_limits=said)
    assert all(0 <= each[2] <= 100 for each in used(home))


@pytest.mark.slow
def test_readings_outlive_their_transcripts_in_a_merge_and_a_rescue(home):
    cache(home, five_hour={"utilization": 33, "resets_at": RESET})
    path = home.add(work(codex(), range(1, 13)))
    before = limits(home)["windows"]
    path.unlink()
    (home.path / ".claude.json").unlink()
    other = home.another()
    for _ in range(2):
        other.cli("store", "merge", home.store, "--yes")
    assert limits(other)["windows"] == before
    home.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    home.store.write_bytes(bytes(100) + home.store.read_bytes()[100:])
    home.cli("store", "rescue", "--yes")
    assert limits(home)["windows"] == before


def test_forgetting_a_session_or_a_day_takes_its_readings_for_good(home):
    cache(home, seven_day={"utilization": 33, "resets_at": RESET})
    home.add(work(codex(), range(1, 13)), work(codex("t2", 60), range(13, 25)))
    limits(home)
    home.run("forget", session="t1")
    home.run("usage", reingest=True)
    assert points(limits(home, agent="codex")["windows"][0]) == {"t2": 12, "elsewhere": 12}
    assert home.sql("SELECT min(used_percent) FROM quota") == [(13,)]
    with freeze_time(OPENED + timedelta(days=2)):
        home.run("forget", since="2026-03-02")
    home.run("usage", reingest=True)
    assert used(home) == home.sql("SELECT * FROM quota") == []


def test_how_a_transcript_arrives_does_not_change_the_result(home):
    rng, other = random.Random(2), home.another()
    sessions = [work(codex(), [n // 2 for n in range(30)]), work(codex("t2", 60), range(20, 30))]
    home.add(*sessions)
    for session in reversed(sessions):
        for end in [*sorted(rng.sample(range(len(session.data)), 4)), None]:
            other.write(session.name, session.data[:end])
            other.run("usage")
    assert limits(other)["windows"] == limits(home)["windows"]
