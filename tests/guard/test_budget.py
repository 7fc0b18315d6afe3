"""A budget that the user set to stop."""

import re
import shlex

import pytest
from freezegun import freeze_time

from tests.guard.support import STOP, hook
from tests.support.transcripts import Claude, Codex, Gemini


def spent(usd, id="s1", **more):
    return Claude(id, **more).prompt().reply(output=0, input=round(usd / 3 * 1_000_000))


@pytest.mark.parametrize("period", ["daily", "weekly", "session"])
def test_a_prompt_is_refused_at_the_limit_and_the_command_given_raises_it(home, period):
    home.configure(f"{STOP}{period}_usd = 0.45\n")
    session = spent(0.15)
    assert not hook(home, session)
    answer = hook(home, session.prompt().reply(output=20_000))
    assert answer["decision"] == "block"
    assert f"refused this prompt: the {period} budget is spent ($0.45 of $0.45)" in answer["reason"]
    home.cli(*shlex.split(re.search(r"type: !.* (config .*)", answer["reason"])[1]))
    assert not hook(home, session)


@pytest.mark.parametrize("session", [Claude("s2"), Codex(), Gemini()])
def test_a_day_counts_all_sessions_and_ends_at_midnight(home, session):
    home.configure(f"{STOP}daily_usd = 0.1\n")
    home.add(spent(0.15))
    assert hook(home, session)["decision"] == "block"
    assert not hook(home, session, minutes=24 * 60)


def test_a_session_counts_its_subagents_and_no_other_session(home):
    home.configure(f"{STOP}session_usd = 0.1\n")
    home.add((session := spent(0.03)).subagent("a1").prompt().reply(output=10_000))
    assert "/clear begins a new session" in hook(home, session)["reason"]
    assert not hook(home, spent(0.03, "s2"))


@pytest.mark.parametrize(
    "settings",
    [
        "[alerts.budget]\ndaily_usd = 0.1  # Do not stop.\n",
        f"{STOP}daily_usd = 0.1\nenabled = false\n",
        STOP,
    ],
)
def test_no_other_budget_stops_anything(home, settings):
    home.configure(settings)
    assert not hook(home, spent(0.15))
    assert not hook(home, spent(0.15), "PreToolUse", agent_id="a1")


def test_only_a_mute_of_budgets_for_a_while_lifts_the_limit(home):
    home.configure(f"{STOP}daily_usd = 0.1\n")
    with freeze_time((session := spent(0.15)).now):
        home.run("mute_alerts", span="1h")
        assert hook(home, session)
        home.run("mute_alerts", kind="budget", span="1h")
    assert not hook(home, session, minutes=59)
    assert hook(home, session, minutes=61)


def test_the_ways_out_are_never_refused(home):
    home.configure(f"{STOP}daily_usd = 0.1\n")
    assert not hook(home, spent(0.15), prompt="/compact keep the tests")


def test_a_model_without_a_price_still_spends_the_budget(home):
    home.configure(f"{STOP}daily_usd = 0.1\n")
    assert "(about $0.25 of $0.10)" in hook(home, spent(0.15, model="unheard-of"))["reason"]


def test_a_subagent_is_ended_and_the_user_and_its_parent_are_told_once(home):
    home.configure(f"{STOP}daily_usd = 0.1\n")
    helper = (session := spent(0.03)).subagent("a1").prompt()
    assert not hook(home, session, "PreToolUse", agent_id="a1")
    home.add(helper.reply(output=10_000))
    assert not hook(home, session, "PreToolUse")  # The main thread may finish its prompt.
    assert hook(home, session, "PreToolUse", agent_id="a1")["continue"] is False
    answer = hook(home, session, "PostToolUse")
    assert "ended a subagent: the daily budget is spent" in answer["systemMessage"]
    assert "incomplete" in answer["hookSpecificOutput"]["additionalContext"]
    assert not hook(home, session, "PostToolUse")
