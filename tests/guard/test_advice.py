"""When the guard says that a fresh start would pay, and at what prices."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentctx.core.agents import AGENTS
from agentctx.guard import tail
from tests.guard.support import hook, large
from tests.support.home import repository
from tests.support.long_sessions import long
from tests.support.transcripts import Claude, Codex, Gemini, jsonl


def committed(session, **more):
    return session.prompt().edit("lid.py").shell("git commit -m Lid", **more).turn()


def test_a_cold_context_is_shown_to_the_user_alone_with_both_prices(home):
    answer = hook(home, large(200_000), minutes=180)
    assert list(answer) == ["systemMessage"]
    # Going on writes 200,000 tokens at $3.75, and reads them 29 times at $0.30. A fresh start
    # writes 37,000 and reads them 29 times, after 8 requests of 25,500 in and 150 out.
    assert answer["systemMessage"].splitlines()[:3] == [
        "agentctx: after 3 hours the cache has expired, and sending these 200k tokens again costs "
        "about $0.75.",
        "Going on: about $2.49. A fresh start, with its handoff and reading: about $0.54.",
        "Both are estimates for 30 more requests (an assumption), at API prices.",
    ]
    assert "the $0.75 is spent" in answer["systemMessage"]


@pytest.mark.parametrize(
    ("session", "minutes", "speaks"),
    [
        (large(), 4, False),
        (large(), 6, True),
        (large(hourly=True), 50, False),
        (large(hourly=True), 70, True),
        (large(70_000), 600, False),
        (large(100_000), 600, False),  # It would save less than a dollar.
        (large().compact(), 600, False),
        (Claude(), 600, False),
    ],
)
def test_only_a_large_context_whose_cache_has_expired_is_cold(home, session, minutes, speaks):
    assert bool(hook(home, session, minutes=minutes)) == speaks


@pytest.mark.parametrize(
    ("session", "speaks"),
    [
        (committed(large()), True),
        (committed(large()).prompt(), True),  # The agent has logged the new prompt already.
        (committed(large(), failed=True), False),
        (committed(large()).edit("lid.py").turn(), False),
        (committed(large()).prompt().turn(), False),
        (large().shell("git log --grep commit").turn(), False),
        (committed(large(60_000)), False),
    ],
)
def test_only_work_that_ended_in_a_commit_is_finished(home, session, speaks):
    assert ("the work is committed" in hook(home, session).get("systemMessage", "")) == speaks


def test_codex_and_gemini_are_told_too(home):
    codex = Codex().say("Go", "user").say().count(10_000).say().count(240_000, 9000)
    gemini = Gemini().prompt().reply({"input": 10_000, "output": 9})
    gemini.prompt().reply({"input": 400_000, "cached": 9000, "output": 9})
    for session, size in ((codex, "240k"), (gemini, "400k")):
        assert not hook(home, session, minutes=20)
        told = hook(home, session, minutes=90)["systemMessage"]
        assert f"has probably expired, and sending these {size} tokens" in told


def test_someone_who_goes_on_is_left_alone_until_the_context_grows_or_a_long_pause(home):
    session = committed(large())
    assert hook(home, session)
    assert not hook(home, session)
    assert not hook(home, committed(session), minutes=10)
    session.pending = 200_000
    assert hook(home, committed(session))
    assert hook(home, session.prompt().turn(), minutes=90)


def test_a_resumed_session_is_told_once_before_its_first_prompt(home):
    told = hook(home, large(), "SessionStart", 90, source="resume")["systemMessage"]
    assert "after 90 minutes" in told and "is spent" not in told
    assert not hook(home, large(), minutes=91)


def test_a_held_prompt_goes_through_the_second_time(home):
    home.configure("[guard]\nhold = true\n")
    assert not hook(home, large(), "SessionStart", 90, source="resume")
    answer = hook(home, large(), minutes=90)
    assert answer["decision"] == "block" and "send it again" in answer["reason"]
    assert not hook(home, large(), minutes=90)


def test_no_prompt_is_held_if_that_cannot_be_noted(home):
    home.configure("[guard]\nhold = true\n")
    home.write(".local/state/agentctx/guard", "not a folder")
    assert not hook(home, large(), minutes=90)


@pytest.mark.parametrize("setting", ["advise = false", "min_usd = 50"])
def test_the_advice_can_be_made_quieter(home, setting):
    home.configure(f"[guard]\n{setting}\n")
    assert not hook(home, large(), minutes=90)


@pytest.mark.parametrize(
    "fields", [{"prompt": "/clear"}, {"prompt": "<task-notification>"}, {"agent_id": "a1"}]
)
def test_only_the_users_own_prompts_get_advice(home, fields):
    assert not hook(home, large(), minutes=90, **fields)


def test_the_users_own_sessions_say_how_long_work_goes_on(home):
    for number in range(5):
        earlier = Claude(f"e{number}").prompt().turn().prompt()
        home.add(earlier.turn().turn().turn().turn().turn().turn().turn().turn())
    home.audit()
    assert "8 more requests (as is usual for you)" in str(hook(home, large(600_000), minutes=90))


def test_a_model_without_a_price_is_named_as_such(home):
    assert "assumed prices" in str(hook(home, large(model="claude-unheard-of"), minutes=90))


def test_the_audit_offers_the_guard_until_it_is_connected(home):
    session = long("s1", path := repository(home.path / "app"), 30)
    for step in range(40):
        session = committed(session) if step == 0 else session.prompt().turn().turn()
    home.add(session)

    def commands():
        return str(home.run("audit", cwd=path)["findings"])

    assert "agentctx connect claude --guard" in commands()
    home.cli("connect", "claude", "--guard", "--yes")
    assert "afresh" not in commands()


@given(st.binary(max_size=200), st.text(max_size=50), st.integers(0, 300))
def test_the_last_request_is_found_whatever_surrounds_it(tmp_path_factory, noise, text, cut):
    session = large()
    at, quoted = session.now, jsonl(large(900_000).lines[-1:]).decode()
    unfinished = quoted.encode()[:cut]
    path = tmp_path_factory.getbasetemp() / "tail.jsonl"
    path.write_bytes(noise + b"\n" + session.prompt(text + quoted).data + unfinished)
    found = tail.read(str(path), AGENTS["claude"].guard, 0)
    assert (found.at, found.context) == (at.timestamp() * 1000, 300_000)
