"""Several homes with overlapping transcripts equal one home that holds them all."""

import random
import subprocess

import pytest

from agentctx.team import push
from tests.support.home import samples, until
from tests.support.transcripts import Claude, Codex, jsonl, mixed_history

pytestmark = pytest.mark.slow
GROUPINGS = ("day", "month", "agent", "model", "branch", "session")


def assert_same_usage(member, whole):
    for by in GROUPINGS:
        ours, theirs = member.run("team_usage", by=by), whole.run("usage", by=by)
        for row in theirs["rows"]:
            row.pop("title", None)  # Titles never leave a machine.
        for field in ("totals", "rows", "unmeasured_sessions", "unpriced_models"):
            assert ours[field] == theirs[field], (by, field)
    audit = member.audit("team_audit")
    totals = audit["totals"]
    assert totals == whole.totals()
    billed = sum(totals[name] for name in ("input", "cache_read", "cache_write", "output"))
    assert sum(line["tokens"] for line in audit["ledger"]) == billed
    assert all(line["tokens"] >= 0 for line in audit["ledger"])
    return audit


def history():
    """With chains of forks and subagents that no one machine need hold whole."""
    first = Codex("c1").say().count(1000).say().count(2000, 900)
    second = first.fork("c2").say().count(3000, 1900)
    third = second.fork("c3").say().count(4000, 2900)
    stranger = Codex("c4").say().count(1000)  # The same counters, but no relation.
    child = Codex("c5", parent_thread_id="c4").say().record(500)
    grandchild = Codex("c6", parent_thread_id="c5").say().record(700)
    parent = Claude("p", branch="lid").prompt().turn().turn()
    unpriced = Claude("u", model="house-model").prompt().turn()
    others = [parent, parent.fork("f").turn(), unpriced]
    return [*mixed_history(), first, second, third, stranger, child, grandchild, *others]


@pytest.mark.parametrize("seed", range(8))
def test_a_transcript_on_two_machines_counts_once(home, team, seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(push, "BATCH", chance.choice([1, 10_000]))
    homes = [team.join(host=f"box{n}") for n in range(3)]
    steps = []
    for transcript in history():
        home.add(transcript)
        owner, *others = chance.sample(homes, chance.randint(1, 3))
        for member in [owner, *others]:
            cut = transcript.lines[: chance.randint(2, len(transcript.lines))]
            member.write(transcript.name, jsonl(cut))
        steps.append((owner, transcript))
    for member in chance.sample(homes, chance.randint(0, 3)):
        member.run("team_push", yes=True)
    for member, transcript in steps:
        member.add(transcript)
    for member in chance.sample(homes, 3):
        member.run("team_push", yes=True)
    assert_same_usage(homes[0], home)
    assert (
        sum(row["requests"] for row in homes[0].run("team_usage", by="host")["rows"])
        == (home.totals()["requests"])
    )


def test_forks_are_joined_when_the_one_between_them_arrives_last(home, team):
    first = Codex("c1").say().count(1000)
    second = first.fork("c2").say().count(2000)
    third = second.fork("c3").say().count(3000)
    for transcripts in ([first], [third], [first, second]):
        (member := team.join()).add(*transcripts)
        member.run("team_push", yes=True)
    home.add(first, second, third)
    assert assert_same_usage(member, home)["totals"]["requests"] == 3


@pytest.mark.parametrize("sample", samples("*/*/totals.json"))
def test_real_transcripts_spread_over_three_homes_equal_one(home, team, sample):
    chance = random.Random(sample.name)
    (whole := home.another()).fill_from(sample)
    homes = [team.join(host=f"box{n}") for n in range(3)]
    for member in homes:
        member.fill_from(sample)
    for path in sorted(whole.path.rglob("*.jsonl")):
        for member in chance.sample(homes, chance.randint(0, 2)):
            (member.path / path.relative_to(whole.path)).unlink()
    for member in homes:
        member.run("team_push", yes=True)
    assert_same_usage(homes[0], whole)


def test_the_audit_is_that_of_one_home_when_sessions_are_whole(home, team):
    sessions = [
        Claude(f"s{n}").prompt().read("a.py", size=90_000).read("a.py").edit("a.py") for n in "abc"
    ]
    for session in sessions:
        session.shell("make", failed=True).shell("make", failed=True).wait(hours=2)
        session.turn(cached=False).turn()
    home.add(*sessions)
    for n in range(3):
        (member := team.join(host=f"box{n}")).add(sessions[n], sessions[n - 1])
        member.run("team_push", yes=True)
    ours, theirs = assert_same_usage(member, home), home.audit()
    assert ours["team"]["partial_sessions"] == 0
    assert ours["metrics"] == pytest.approx(theirs["metrics"] | {"repeated_files": None})
    for part, fields in ("ledger", "cause tokens cost_usd"), ("findings", "id tokens cost_usd"):
        mine, other = ([[x[f] for f in fields.split()] for x in r[part]] for r in (ours, theirs))
        assert mine == other
        assert len(mine) > 2


def test_a_period_that_cuts_a_session_has_exact_totals_and_says_what_is_scaled(team):
    member = team.join()
    member.add(Claude().prompt().read("a.py").wait(days=2).turn().turn())
    member.run("team_push", yes=True)
    audit = member.audit("team_audit", since="2026-03-03")
    assert audit["totals"] == member.totals(since="2026-03-03")
    assert sum(x["cost_usd"] for x in audit["ledger"]) == pytest.approx(audit["totals"]["cost_usd"])
    assert audit["team"]["partial_sessions"] == 1


def test_a_server_killed_during_a_push_loses_nothing(home, team):
    homes = [team.join(host=f"box{n}") for n in range(3)]
    for n in range(60):
        session = Claude(f"s{n}")
        for _ in range(300):
            session.turn()
        for each in (home, homes[n % 3], homes[0]):
            each.add(session)
    homes[1].run("team_push", yes=True)
    before = team.dump()
    with team.postgres.connect(team.url) as obstacle, obstacle.transaction():
        obstacle.execute("LOCK agentctx.session")  # The last table that a batch writes.
        pushing = homes[0].spawn("team", "push", "--yes", stderr=subprocess.PIPE, text=True)
        until(lambda: team.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        team.postgres.kill()
        obstacle.close()
    try:
        said = pushing.communicate()[1]
        assert (pushing.returncode, "Nothing is lost" in said) == (1, True)
        assert homes[0].totals()["requests"] == 18_000
    finally:
        team.postgres.start()
    assert homes[1].run("team_usage")["totals"] == homes[1].totals()
    assert len(team.dump()) - len(before) < 100  # Only the machine's name has come.
    together = [member.spawn("team", "push", "--yes") for member in homes]
    assert [each.wait() for each in together] == [0, 0, 0]
    assert_same_usage(homes[0], home)
