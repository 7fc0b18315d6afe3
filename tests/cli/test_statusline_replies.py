"""Replies that are added to the kept figures give what the store would."""

import os
import random
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from agentctx.cli.commands.statusline import ask
from agentctx.core import price_list
from agentctx.operations.spend import status_keeping
from tests.support.transcripts import Claude, Codex

MIDNIGHT = datetime(2026, 3, 3, tzinfo=UTC)
RESET = int(MIDNIGHT.timestamp()) + 3600
QUOTAS = """
    SELECT native, minutes, used_percent, quota.{}
    FROM quota LEFT JOIN thread ON thread.id = thread ORDER BY 1, 2, 3
"""
PRICES = "[prices.own-model]\ninput = 1\noutput = 7\n"


def session(name, at):
    return Claude(f"{name}-0000-4000-8000-000000000000", at=at.isoformat())


def grow(transcript, by, **usage):
    """Write another line of the last response."""
    last = next(each for each in reversed(transcript.lines) if each["type"] == "assistant")
    usage = last["message"]["usage"] | usage
    usage["output_tokens"] += by
    transcript.add("assistant", message=last["message"] | {"usage": usage})


def with_model(transcript, model, **usage):
    usual, transcript.model = transcript.model, model
    transcript.reply(**usage)
    transcript.model = usual


ORDINARY = [
    lambda t, r: t.reply(input=r.randrange(1, 99), read=r.randrange(400_000), output=900),
    lambda t, r: t.reply(write=5000, hour=r.choice([0, 1000, 5000])),
    lambda t, r: t.shell('echo "usage"'),
    lambda t, r: t.prompt().add("user", toolUseResult={"usage": {"input_tokens": 7}}),
    lambda t, r: grow(t, r.choice([-1, 0, 500])),
    lambda t, r: with_model(t, "claude-sonnet-4-5", read=r.choice([200_000, 200_001])),
    lambda t, r: with_model(t, "own-model", input=1000),
    lambda t, r: t.compact(),
]
PASSES = [{"type": "advisor_message", "input_tokens": 900}, {"type": "message", "input_tokens": 5}]
UNUSUAL = [
    lambda t, r: t.reply(input=5000, usage={"speed": "fast"}),
    lambda t, r: t.reply(input=5000, usage={"service_tier": "batch"}),
    lambda t, r: t.reply(input=5000, usage={"inference_geo": "us"}),
    lambda t, r: t.reply(input=5000, usage={"server_tool_use": {"web_search_requests": 2}}),
    lambda t, r: t.reply(input=5, usage={"iterations": PASSES}),
    lambda t, r: t.reply(input=5000, hour=700),
    lambda t, r: t.reply(input=r.choice(["5000", 10**9, -3])),
    lambda t, r: t.reply(input=r.randrange(1, 5000), id="gateway"),
    lambda t, r: with_model(t, "<synthetic>", input=5),
    lambda t, r: t.lines.append(r.choice(t.lines)),
    lambda t, r: t.add("assistant", message=t.lines[0]["message"]),
    lambda t, r: t.add(
        "progress", data={"agentId": "b", "message": t.subagent("b").turn().lines[0]}
    ),
]


@pytest.fixture
def asked(monkeypatch):
    """Each time that the line had to ask the store."""
    calls, work = [], status_keeping.work_out_and_keep
    monkeypatch.setattr(price_list, "look_up", price_list.look_up)
    monkeypatch.setattr(status_keeping, "work_out_and_keep", lambda *a: calls.append(a) or work(*a))
    return calls


def settle(home):
    """Date the folders back, as figures are not kept while one has only just changed."""
    for path in [home.path, *home.path.rglob("*")]:
        if path.is_dir() or path.suffix == ".toml":
            os.utime(path, (1e9, 1e9))


def said(transcript, used):
    limits = {"five_hour": {"used_percentage": used, "resets_at": RESET}}
    return {"session_id": transcript.id, "rate_limits": limits}


@pytest.mark.parametrize("seed", range(2))
def test_the_figures_and_the_readings_are_the_stores(home, asked, seed):
    chance, other, now = random.Random(seed), home.another(), MIDNIGHT - timedelta(minutes=10)
    first, second = session("first", now), session("second", now + timedelta(seconds=5))
    transcripts = [first, second, first.subagent("a")]
    for each in home, other:
        each.configure(PRICES)
        each.add(*(t if t.lines else t.reply(input=9) for t in transcripts))
        each.totals()
        each.sql("INSERT INTO quota_rate VALUES ('claude', 300, '', 2.5)")
    unusual = chance.sample(UNUSUAL, len(UNUSUAL))
    for step in range(96):
        written, shown = chance.choice(transcripts), chance.choice([first, second])
        written.now = now = now + timedelta(seconds=10)
        (unusual.pop() if step % 8 == 7 else chance.choice(ORDINARY))(written, chance)
        home.add(written), other.add(written), settle(home)
        limits = said(shown, step // 7)["rate_limits"]
        with freeze_time(now + timedelta(seconds=5)):
            ours = ask(said(shown, step // 7))
            theirs = other.run("statusline", session=shown.id, rate_limits=limits)
        assert ours.pop("points", 0) == pytest.approx(theirs.pop("points", 0))
        assert ours == theirs
    assert len(asked) < 72
    assert home.totals() == other.totals()
    assert home.sql(QUOTAS.format("first_at")) == other.sql(QUOTAS.format("first_at"))


def test_an_unchanged_reading_lasts_until_the_last_reply(home, asked):
    home.add(ours := session("ours", MIDNIGHT).reply(input=9))
    with freeze_time(MIDNIGHT + timedelta(minutes=1)):
        for _ in range(5):
            home.add(ours.reply(input=9)), settle(home), ask(said(ours, 7))
    assert len(asked) < 3
    home.totals()
    assert home.sql(QUOTAS.format("last_at")) == [(ours.id, 300, 7, ours.now.timestamp() * 1000)]


def tear(home, ours):
    home.write(ours.name, ours.reply(input=100_000).data[:-30])


def rewrite(home, ours):
    del ours.lines[0]
    home.add(ours.reply(input=100_000).reply(input=100_000))


def teach_a_price(home, ours):
    usage = {"inputTokens": 1000, "outputTokens": 10, "costUSD": 1}
    home.add(ours.add("cost-state", modelUsage={"unlisted": usage}))


CHANGES = {
    "half a line": tear,
    "another beginning": rewrite,
    "a new model": lambda home, ours: (
        with_model(ours, "claude-haiku-4-5", input=9) or home.add(ours)
    ),
    "another agent": lambda home, _: home.add(Codex(at=MIDNIGHT.isoformat()).add("world_state")),
    "a cost record": teach_a_price,
}


@pytest.mark.parametrize("change", CHANGES)
def test_other_changes_are_left_to_the_store(home, asked, change):
    ours, unpriced = session("ours", MIDNIGHT), session("unpriced", MIDNIGHT + timedelta(seconds=9))
    with_model(unpriced, "unlisted", input=1000)
    home.add(ours.reply(input=9), unpriced, Codex(at=MIDNIGHT.isoformat()))
    with freeze_time(MIDNIGHT + timedelta(minutes=1)):
        for _ in range(2):  # The first call makes folders.
            settle(home), ask(said(ours, 1))
        asked.clear()
        home.add(ours.reply(input=100_000))
        assert ask(said(ours, 2))["session"]["requests"] == 2 and not asked
        CHANGES[change](home, ours)
        ask(said(ours, 2))
    assert asked


def test_a_forgotten_session_gains_nothing_and_leaves_no_id(home, asked):
    home.add(ours := session("ours", MIDNIGHT).reply(input=9))
    with freeze_time(MIDNIGHT + timedelta(minutes=1)):
        for used in range(3):
            settle(home), ask(said(ours, used))
        assert list(home.path.rglob("*.readings/*"))
        home.run("forget", session=ours.id)
        assert not list(home.path.rglob("*.readings/*"))
        for used in range(3, 6):
            home.add(ours.reply(input=100_000)), settle(home)
            assert ask(said(ours, used))["today"]["requests"] == 0
    assert not list(home.path.rglob("*.readings/*"))


def test_reading_an_old_original_voids_the_figures_of_its_copy(home, asked):
    original = session("original", MIDNIGHT - timedelta(days=2)).reply(input=2_000_000, output=0)
    os.utime(home.add(original), (1e9, 1e9))
    home.add(copy := original.fork("copy").reply(input=100_000, output=0))
    with freeze_time(MIDNIGHT):
        for _ in range(2):
            settle(home), ask(said(copy, 1))
        ask(said(original, 1))
        assert ask(said(copy, 1))["session"]["cost_usd"] == pytest.approx(0.3)


@pytest.mark.parametrize("text", ["", "[1e20, 0, 0, {}]", '[1, "s", 1e30, [1]]', "[[[", None])
def test_a_damaged_reading_breaks_no_command(home, text):
    home.add(Claude().reply(input=9))
    home.write(f"{home.store}.readings/{'1.json' if text is not None else '@eaDir/x'}", text or "")
    assert home.totals()["requests"] == 1
