import stat
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from agentctx.audit.alerts import rules
from agentctx.core.caller import Caller
from agentctx.daemon.jobs import JobRunner
from agentctx.operations import base
from agentctx.operations.spend import alerts
from agentctx.operations.spend.alert_watch import Watch
from tests.support.home import until
from tests.support.transcripts import Claude, Codex


def opened(home):
    return base.opened(Caller(str(home.path), str(home.path), home.env), home.folders)


def look(home, session, **later):
    """The lines announced by a daemon that has just started, that long after the last line."""
    home.add(session)
    with opened(home) as ready:
        ready.catch_up()
        with freeze_time(session.now + timedelta(**later)):
            return [each.alert.line for each in Watch(lambda _, work: work()).check(ready)]


def current(home, session, **later):
    with opened(home) as ready, freeze_time(session.now + timedelta(**later)):
        return alerts.current(ready, session.id)


def fail(session, times, command="make"):
    for n in range(times):
        session.shell(command, failed=True, description=f"Attempt {n}")
    return session


def large(**more):
    session = Claude(**more).prompt()
    session.pending = 400_000  # Above 200k, where prices at this date are double.
    return session


def lately(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def test_a_loop_is_announced_once_across_restarts_and_ends_with_a_success(home):
    session = fail(Claude().prompt(), 3)
    assert look(home, session) == []
    assert look(home, fail(session, 1)) == ["`make` failed 4 times in a row"]
    assert look(home, fail(session, 2)) == []
    assert current(home, session) == "`make` failed 6 times in a row"
    assert current(home, session, minutes=6) == current(home, Claude("other")) == ""
    assert (look(home, session.shell("make")), current(home, session)) == ([], "")
    assert stat.S_IMODE(home.folders.alerts.stat().st_mode) == 0o600


def test_a_loop_of_codex_is_announced(home):
    session = Codex()
    for _ in range(4):
        session.run("make", 5000, "Process exited with code 2")
    assert look(home, session) == ["`make` failed 4 times in a row"]


@pytest.mark.parametrize("between", [Claude.prompt, lambda s: s.edit("a.py")])
def test_trying_again_after_a_prompt_or_an_edit_is_no_loop(home, between):
    assert look(home, fail(between(fail(Claude(), 3)), 3)) == []


def test_history_that_is_read_late_never_alerts(home):
    home.configure("[alerts.budget]\ndaily_usd = 0.01\nsession_usd = 0.01")
    assert look(home, fail(Claude(), 9), minutes=3) == []
    assert home.run("alerts")["alerts"] == []


def test_a_second_loop_waits_for_the_cool_down(home):
    session = fail(Claude(), 4)
    assert look(home, session)
    assert look(home, fail(session.prompt(), 4, "tox")) == []
    assert home.run("alerts")["alerts"][0]["held"] == "cool-down"
    assert look(home, fail(session.wait(hours=1).prompt(), 4, "tox"))


def test_quiet_hours_hold_back_the_notification_but_not_the_status_line(home):
    session = fail(Claude(at="2026-03-02T07:55Z"), 4)
    assert look(home, session) == [] and current(home, session)
    assert look(home, fail(session.wait(minutes=6), 1))


@pytest.mark.parametrize(("hourly", "minutes", "cost"), [(False, 4, "$3.00"), (True, 55, "$4.80")])
def test_a_large_idle_session_is_warned_of_once_before_expiry(home, hourly, minutes, cost):
    session = large().turn(hourly=hourly)
    assert look(home, session, minutes=minutes, seconds=-1) == []
    (line,) = look(home, session, minutes=minutes)
    assert cost in line and look(home, session, minutes=minutes, seconds=9) == []
    assert "agentctx handoff s1" in home.run("alerts")["alerts"][0]["advice"]
    look(home, session.wait(minutes=minutes).prompt().turn())
    assert current(home, session) == ""


def test_a_command_leaves_a_session_idle_and_a_prompt_does_not(home):
    assert look(home, large().turn().prompt(), minutes=4, seconds=10) == []
    checked = large(id="checked").turn().prompt("<command-name>/cost</command-name>")
    assert len(look(home, checked, minutes=4, seconds=10)) == 1


def test_a_session_that_awaits_an_answer_is_idle(home):
    asking = large().turn("AskUserQuestion")
    asking.lines.pop()
    assert len(look(home, asking, minutes=4, seconds=10)) == 1


def test_a_small_compacted_or_busy_session_is_left_to_expire(home):
    busy = large(id="busy").shell("make")
    busy.lines.pop()
    for session in (Claude().turn(), large(id="compacted").turn().compact(), busy):
        assert look(home, session, minutes=4, seconds=5) == []


def test_a_newer_openai_models_cache_lasts_half_an_hour(home):
    thread = Codex().add("turn_context", model="gpt-6.3-astra").say()
    thread.record(250_000, cached=200_000, write=50_000)
    assert look(home, thread, minutes=4, seconds=5) == []
    assert "Cache about to expire" in look(home, thread, minutes=25, seconds=5)[0]


def test_a_model_without_a_price_still_trips_budgets_and_the_expiry_alert(home):
    home.configure("[alerts.budget]\ndaily_usd = 1\nsession_usd = 2")
    session = large(model="house-coder").turn()
    assert look(home, session) == [
        "Session budget at 125%: about $2.50 of $2.00",
        "Daily budget at 250%: about $2.50 of $1.00",
    ]
    assert "400k tokens have no price" in home.folders.alerts.read_text()
    assert "Cache about to expire" in look(home, session, minutes=4, seconds=5)[0]


def test_repeated_cache_breaks_are_a_storm_unless_each_follows_a_pause(home):
    stormy, slow = large().turn(), large(id="slow").turn()
    for _ in range(3):
        slow.wait(minutes=6).turn(cached=False)
    assert look(home, slow) == []
    assert look(home, stormy.turn(cached=False).turn(cached=False)) == []
    assert look(home, stormy.turn(cached=False)) == [
        "Cache broke 3 times in 15 min: about $8.28 extra"
    ]


def test_long_spending_alerts_only_without_edits(home):
    lost, working = large(), large(id="working")
    for n in range(40):
        lost.wait(seconds=40).read(f"{n}.py")
        working.wait(seconds=40).edit(f"{n}.py")
    (line,) = look(home, lost)
    assert "with no prompt or edit" in line and look(home, working) == []


@pytest.mark.parametrize("name", ["daily", "weekly", "session"])
def test_a_budget_alerts_at_80_and_at_100_percent(home, name):
    home.configure(f"[alerts.budget]\n{name}_usd = 3")
    session = Claude()
    said = [look(home, session.reply(output=20_000)) for _ in range(11)]
    assert {n + 1: lines for n, lines in enumerate(said) if lines} == {
        8: [f"{name.title()} budget at 80%: $2.40 of $3.00"],
        10: [f"{name.title()} budget at 100%: $3.00 of $3.00"],
    }
    assert "110%" in current(home, session) and current(home, session, days=7) == ""


@pytest.mark.parametrize("section", ["alerts", "alerts.loop"])
def test_alerts_can_be_switched_off(home, section):
    home.configure(f"[{section}]\nenabled = false")
    assert look(home, fail(Claude(), 4)) == []


def test_a_rule_that_fails_stops_no_other(home, monkeypatch):
    monkeypatch.setitem(rules.RULES, "storm", lambda *_: 1 / 0)
    home.add(session := fail(Claude(), 4))
    with opened(home) as ready:
        ready.catch_up()
        with freeze_time(session.now):
            assert len(Watch(JobRunner().run).check(ready)) == 1


def test_a_mute_silences_its_kind_until_it_ends(home):
    session = fail(Claude(), 4)
    home.add(session)
    with freeze_time(session.now):
        home.run("mute_alerts", kind="loop", session="s", span="3m")
    assert (look(home, session), current(home, session)) == ([], "")
    assert look(home, fail(session.wait(minutes=3), 1))


def test_the_command_lists_mutes_and_refuses_nonsense(home):
    look(home, fail(Claude(), 4, "make \x1b[2J"))
    listed = home.cli("alerts").stdout
    assert "failed 4 times" in listed and "\x1b" not in listed and "no D-Bus session" in listed
    everything = dict.fromkeys(["kind", "session", "title", "until"])
    assert home.json("alerts", "mute")["mutes"] == [everything]
    assert home.cli("alerts", "unmute").stdout == "Nothing is muted.\n"
    assert "Use loop, storm" in home.cli("alerts", "mute", "lop", code=2).stderr
    assert "30m, 2h" in home.cli("alerts", "mute", "--for", "soon", code=2).stderr


def test_a_damaged_file_is_replaced_and_a_forgotten_session_leaves_no_alert(home):
    path = home.write(home.folders.alerts, b"\xff{")
    assert look(home, fail(Claude(), 4))
    home.run("forget", session="s1")
    assert "make" not in path.read_text()


def test_the_daemon_alerts_on_a_new_line_and_by_its_timer(home):
    home.configure('[alerts]\nquiet_hours = ""')
    home.add(Claude("old").turn())
    home.start_daemon()
    until(home.stored)
    home.add(large(id="idle", at=lately(seconds=240)).turn())  # Its request is 2 s later.
    home.add(fail(Claude(at=lately(seconds=10)), 4))
    until(lambda: {each["kind"] for each in home.run("alerts")["alerts"]} == {"loop", "expiry"})
