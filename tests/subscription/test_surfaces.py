"""Shares of a limit in the status line, alerts, the digest, MCP and `fix`."""

import json
import time
from datetime import timedelta

import pytest
from freezegun import freeze_time

from agentctx.views import digest, fix, spending
from agentctx.views.render import text
from agentctx.views.statusline import line
from tests.daemon import test_alerts
from tests.subscription.support import OPENED, claude_works, codex, limits, read, show, work
from tests.support.transcripts import Claude


def look(home, session):
    return [line for line in test_alerts.look(home, session) if "limit" in line]


def only_alert(home):
    (alert,) = (each for each in home.run("alerts")["alerts"] if each["kind"] == "limit")
    return alert


def rendered(blocks):
    return " ".join(text.render(blocks).split())


def test_the_status_line_shows_open_windows_and_stores_them(home):
    now = int(time.time())
    said = {"five_hour": {"used_percentage": 41.6, "resets_at": now + 600}}
    said["seven_day"] = {"used_percentage": 7, "resets_at": now + 86_400}
    shown = home.cli("statusline", input=json.dumps({"rate_limits": said})).stdout
    assert "| 5h 42% (until " in shown and shown.endswith("| week 7%\n")
    assert [each["used_percent"] for each in home.run("limits")["windows"]] == [41.6, 7]
    assert line({"rate_limits": said}, {}, now + 601) == "week 7%"


def test_the_status_line_has_the_sessions_points_once_the_daemons_job_has_learned_them(home):
    claude_works(home, "s1", range(1, 11))
    session = claude_works(home, "s2", range(31, 35), 60)
    assert "points" not in show(home, session, 34)
    home.run("summarise")
    assert show(home, session, 34)["points"] == pytest.approx(4, abs=0.2)


def test_one_alert_for_a_window_names_the_session_that_takes_most(home):
    home.add(work(codex("small"), range(1, 11)))
    session = work(codex("big", 12), range(11, 50))
    assert look(home, session) == []
    limits(home)
    (announced,) = look(home, work(session, [50]))
    assert announced.startswith("Codex 5-hour limit at 50%: runs out about 10:44, 3h 15m before")
    alert = only_alert(home)
    assert alert["session"] == "big" and "about 40 of its last 50 points" in alert["advice"]
    assert look(home, work(codex("next", 55), range(51, 99), seconds=28)) == []


def test_no_session_is_blamed_for_use_elsewhere(home):
    home.add(session := work(codex(), range(1, 13)))
    limits(home)
    assert len(look(home, work(session.wait(minutes=30), [70]))) == 1
    alert = only_alert(home)
    assert alert["session"] is None and "57 of its last 70 points were used" in alert["advice"]


def test_a_window_that_will_last_raises_no_alert(home):
    assert look(home, work(codex(), range(1, 58), seconds=298)) == []


def test_the_digest_and_an_agent_are_told_where_the_limits_stand(home):
    session = codex()
    for used in range(4, 101, 4):
        read(session.wait(minutes=1).say().count(100_000, output=0), used, week=used // 4 + 30)
    home.add(session)
    with freeze_time(OPENED + timedelta(hours=1)):
        made, told = home.run("digest"), home.run("spending", thread="t1")
    assert "stopped you in 1 of 1 window, for 4h 34m" in digest.notification(made)[1]
    assert "55% used, reset in 4d 23h; at this pace it runs out" in rendered(digest.digest(made))
    assert "That session took about 25.0 of those points" in rendered(spending.spending(told))


def test_the_plan_frees_a_share_of_the_week(home):
    (project := home.path / "kettle").mkdir()
    sessions = [Claude(f"s{n}", project).wait(minutes=20 * n).tools(idle=200_000) for n in range(6)]
    for session in sessions:
        session.prompt().read("a.py").read("b.py").turn()
    home.add(*sessions)
    costs, used = home.rows("session", "cost_usd"), 0
    assert home.audit("show_plan")["frees"] == []
    for session in sessions:
        used += 10 * costs[session.id]
        said = {"seven_day": {"used_percentage": used, "resets_at": "2026-03-05T00:00:00Z"}}
        with freeze_time(session.now):
            home.run("statusline", session=session.id, rate_limits=said)
    plan = home.audit("show_plan")
    (freed,) = plan["frees"]
    assert freed["points"] == pytest.approx(10 * plan["saving_usd"], rel=0.1)
    assert "% of Claude Code's weekly limit" in rendered(fix.plan(plan))
    assert "% of your week" in rendered(fix.fixes(home.audit("fixes")))
