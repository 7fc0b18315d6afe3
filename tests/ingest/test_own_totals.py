"""`sources --check` is silent while we count as the agents do, and speaks once a format drifts."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from agentctx.core.agents import AGENTS
from agentctx.ingest import parsers
from tests.doctor.support import expect
from tests.support.home import SAMPLES, samples
from tests.support.transcripts import SONNET, Claude, Codex, Gemini

CLASSES = {
    "inputTokens": "input_tokens",
    "cacheReadInputTokens": "cache_read_input_tokens",
    "cacheCreationInputTokens": "cache_creation_input_tokens",
    "outputTokens": "output_tokens",
}


def exits(session, *subagents, entrypoint="sdk-cli", **side_calls):
    """Add the totals that Claude Code writes as it leaves, with calls that it does not log."""
    replies = [r for each in (session, *subagents) for r in each.lines if r["type"] == "assistant"]
    usages = {reply["message"]["id"]: reply["message"]["usage"] for reply in replies}.values()
    total = {name: sum(usage.get(field, 0) for usage in usages) for name, field in CLASSES.items()}
    total = {name: count + side_calls.get(name, 0) for name, count in total.items()}
    for reply in replies:
        reply["entrypoint"] = entrypoint
    by_model = {SONNET: total, "claude-haiku-4-5": {"inputTokens": 90_000, "outputTokens": 40}}
    session.lines.append({"type": "cost-state", "sessionId": session.id, "modelUsage": by_model})
    return session.wait(minutes=5)


def checked(home):
    """Return how many threads were compared, and the classes that differ in each."""
    result = home.run("check_sources")
    gaps = {d["session"]: [gap["kind"] for gap in d["gaps"]] for d in result["differences"]}
    assert result["ok"] == (not gaps)
    return sum(agent["compared"] for agent in result["agents"]), gaps


def drift(home, old, new):
    """Change a piece of every transcript, as a new version of the agent would have written it."""
    changed = 0
    for path in home.path.rglob("*.json*"):
        if old.encode() in (data := path.read_bytes()):
            changed += bool(path.write_bytes(data.replace(old.encode(), new.encode())))
    assert changed


@pytest.mark.parametrize("seed", range(4))
def test_no_history_of_forks_resumes_deletions_and_forgetting_is_a_false_alarm(home, seed):
    dice = random.Random(seed)
    claude, codex, subagents = [Claude("c0")], [Codex("x0")], {}
    for step in range(1, 12):
        one, other = dice.choice(claude), dice.choice(codex)
        if dice.random() < 0.3 and one.lines:
            claude.append(one := one.fork(f"c{step}"))
            one.lines[:] = [line for line in one.lines if line["type"] != "cost-state"]
            codex.append(other := other.fork(f"x{step}"))
        one.turn()
        subagents.setdefault(one.id, []).append(one.subagent(str(step)).turn())
        exits(one.wait(minutes=1).turn(), *subagents[one.id])
        other.wait(seconds=5).count(dice.randrange(50, 900), dice.randrange(50))
    paths = [home.add(each) for each in (*claude, *codex)]
    helpers = [home.add(each) for group in subagents.values() for each in group]
    paths[len(claude)].unlink()  # A parent that was never read.
    assert checked(home) == (len(paths) - 1, {})
    dice.choice(helpers).unlink()
    home.run("forget", session=dice.choice(claude).id)
    assert checked(home) == (len(paths) - 2, {})


def test_calls_that_claude_code_does_not_log_are_allowed_for_only_where_it_makes_them(home):
    for entrypoint in ("cli", "sdk-cli"):
        session = Claude(entrypoint).turn().turn()
        home.add(exits(session, entrypoint=entrypoint, inputTokens=700, outputTokens=30))
    assert checked(home) == (2, {"sdk-cli": ["input", "output"]})


def test_the_requests_of_a_process_that_crashed_are_no_difference(home):
    crashed = Claude().prompt().turn()
    session = exits(Claude(at=crashed.wait(hours=1).stamp()).turn())
    session.lines[-1]["totalDuration"] = 60_000
    session.lines[:0] = crashed.lines
    home.add(session)
    assert checked(home) == (1, {}) and home.totals()["requests"] == 2


@pytest.mark.parametrize(
    ("old", "new", "session", "kind"),
    [
        ('"cache_read_input_tokens"', '"cached_tokens"', "s1", "cache_read"),
        ('"usage"', '"billing"', "s1", "cache_write"),
        ('"assistant"', '"response"', "s1", "cache_read"),
        ('"output_tokens"', '"completion_tokens"', "t1", "tokens"),
        ('"token_count"', '"usage_update"', "t1", "input"),
        ('"cached_input_tokens"', '"cache_read_tokens"', "t1", "cache_read"),
        ('"thoughts"', '"reasoning"', "g1", "tokens"),
        ('"gemini"', '"model"', "g1", "tokens"),
    ],
)
def test_a_change_of_format_that_makes_us_miscount_is_seen(home, old, new, session, kind):
    codex = Codex().count(100).count(200, 90)
    for line in codex.lines:
        for usage in (line["payload"].get("info") or {}).values():
            usage["total_tokens"] = usage["input_tokens"] + usage["output_tokens"]
    gemini = Gemini().prompt().reply({"input": 90, "output": 7, "thoughts": 3, "total": 100})
    home.add(exits(Claude().turn().turn(), entrypoint="cli"), codex, gemini)
    before = home.another()
    for folder in (".claude", ".codex", ".gemini"):
        shutil.copytree(home.path / folder, before.path / folder)
    assert checked(before) == (3, {})
    drift(home, old, new)
    assert kind in checked(home)[1][session]


def test_the_command_the_doctor_and_the_digest_say_so(home):
    home.add(exits(Claude().turn().turn()))
    home.write(".cursor/projects/a/agent-transcripts/b/b.jsonl", '{"type": "turn_ended"}\n')
    said = " ".join(home.cli("sources", "--check").stdout.split())
    assert "Claude Code: 1 checked, all agree" in said
    assert "Cursor: not checked, as it writes no totals" in said
    expect(home, "totals", "ok", "agrees")
    assert "differs" not in home.cli("digest", "--days", "0").stdout

    home.add(exits(Claude("s2").turn().turn()))
    path = next(home.path.rglob("s2.jsonl"))
    path.write_text(path.read_text().replace("cache_read_input", "cached"))
    said = " ".join(home.cli("sources", "--check", code=1).stdout.split())
    assert "We count cache read 0, not" in said and "--sample s2 --out" in said
    expect(home, "totals", "warn", "1 recent session of Claude Code")
    assert "Our count differs" in home.cli("digest", "--days", "0").stdout
    assert home.run("digest", days=7)["miscounts"] == []


@pytest.mark.slow
@pytest.mark.parametrize("sample", samples("*/*/totals.json"))
def test_no_stored_home_is_a_false_alarm(home, sample):
    home.fill_from(sample)
    compared, gaps = checked(home)
    agent = sample.name.removeprefix("recorded-")
    assert gaps == {} and (compared or agent not in AGENTS or not parsers.totals(agent))


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="no sample homes")
@pytest.mark.parametrize(
    ("sample", "table", "old", "new"),
    [
        ("homes/recorded-opencode", "part", '"cache":', '"cached":'),
        (
            "more-agents/recorded-opencode2",
            "session_message",
            '"output":',
            '"input":999999,"output":',
        ),
    ],
)
def test_a_change_within_a_database_is_seen(home, sample, table, old, new):
    home.fill_from(SAMPLES / sample)
    with closing(sqlite3.connect(next(home.path.rglob("opencode.db")))) as db, db:
        db.execute(f"UPDATE {table} SET data = replace(data, ?, ?)", (old, new))
    assert checked(home)[1]


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="no sample homes")
@pytest.mark.parametrize(
    ("agent", "old", "new"),
    [
        ("copilot", '"cacheReadTokens"', '"cachedTokens"'),
        ("copilot", '"session.compaction_complete"', '"session.compacted"'),
        ("pi", '"cacheRead"', '"cached"'),
        ("qwen", '"cached_content_token_count"', '"cached_token_count"'),
        ("qwen", "qwen-code.api_response", "qwen-code.response"),
        ("cline", '"metrics"', '"tokens"'),
        ("cline", '"cacheReadTokens"', '"cachedTokens"'),
        ("kimi", '"usage.record"', '"turn.usage"'),
        ("kimi", '"inputOther"', '"inputFresh"'),
    ],
)
def test_a_change_in_a_real_recording_is_seen(home, agent, old, new):
    home.fill_from(SAMPLES / f"more-agents/recorded-{agent}")
    drift(home, old, new)
    assert checked(home)[1]
