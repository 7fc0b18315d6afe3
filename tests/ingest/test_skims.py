"""A long backlog is skimmed for its usage first. No answer may show that."""

import json
import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentctx.core import clock
from agentctx.demo import story
from agentctx.ingest import planning
from agentctx.operations import skims
from tests.daemon.test_alerts import fail, look
from tests.support.home import samples, until
from tests.support.transcripts import Claude, mixed_history

FILES = [(each.name, each.data) for each in mixed_history()]
GROUPINGS = "day", "agent", "model", "project", "branch", "session", "block"
complete_later = skims.complete_later


@pytest.fixture(autouse=True)
def skimming(monkeypatch):
    """Every backlog is long, and nothing is left running."""
    monkeypatch.setattr(planning, "LONG", 0)
    monkeypatch.setattr(skims, "complete_later", lambda context: None)


def skimmed(home):
    return home.sql("SELECT count(*) FROM reading WHERE parser < 0")[0][0]


def usage(home):
    return [home.run("usage", by=by) for by in GROUPINGS]


def start_anew(home):
    for file in home.store.parent.glob("store.db*"):
        file.unlink()


def assert_skimming_changes_nothing(home):
    home.run("sources")
    assert not skimmed(home)
    expected = usage(home), home.audit()
    start_anew(home)
    assert usage(home) == expected[0]
    assert (home.audit(), usage(home)) == expected[::-1]
    assert not skimmed(home)


def test_a_skim_gives_the_same_usage_and_then_the_same_audit(home):
    story.write(home.path, clock.now())
    home.add(*mixed_history())
    home.totals()
    assert skimmed(home) > 20
    start_anew(home)
    assert_skimming_changes_nothing(home)


@pytest.mark.slow
@pytest.mark.parametrize("sample", samples("*/*/totals.json"))
def test_skims_of_real_transcripts(home, sample):
    if not any((sample / folder).exists() for folder in (".claude", ".codex")):
        pytest.skip("its agent is never skimmed")
    home.fill_from(sample)
    assert_skimming_changes_nothing(home)


@settings(max_examples=8)
@given(st.permutations(FILES), st.randoms(use_true_random=False))
def test_skims_and_full_readings_in_any_order_give_the_rows_of_one_pass(home, files, dice):
    mixed, whole = home.another(), home.another()
    for partly in (True, False):
        for name, data in files:
            mixed.write(name, data[: dice.randrange(len(data))] if partly else data)
            mixed.run(dice.choice(["usage", "usage", "sources"]))
    for name, data in FILES:
        whole.write(name, data)
    whole.run("sources")
    assert mixed.run("usage", by="session")["rows"] == whole.run("usage", by="session")["rows"]
    mixed.run("sources")
    assert mixed.timelines() == whole.timelines()


def test_an_audit_reads_in_full_only_the_sessions_of_its_period(home):
    story.write(home.path, clock.now())
    for folder in ".claude", ".codex":  # As after a restore: the times say nothing of the content.
        for path in (home.path / folder).rglob("*.jsonl"):
            os.utime(path, (10**9, 10**9))
    home.totals()
    everything = skimmed(home)
    start_anew(home)
    first = home.audit(days=7)
    assert first["totals"]["requests"] and 0 < skimmed(home) < everything
    home.run("sources")
    assert home.audit(days=7) == first


def test_a_skim_never_replaces_events(home, monkeypatch):
    path = home.add(Claude("s", home.path).shell("ls"))
    home.run("sources")
    monkeypatch.setitem(planning.PARSERS, "claude", 99)
    home.totals()
    path.unlink()
    assert home.timelines()["s"].calls


def test_a_transcript_that_goes_after_its_skim_keeps_its_usage_and_the_audit_says_so(home):
    gone = home.add(Claude("gone", home.path).shell("ls").shell("make"))
    home.add(Claude("kept", home.path).shell("ls"))
    totals = home.totals()
    gone.unlink()
    audit = home.audit()
    assert audit["totals"] == totals
    assert "Only the usage is known of 1 session" in json.dumps(audit["notices"])
    assert home.audit("session", id="gone")["notices"] == audit["notices"]
    assert not home.audit("session", id="kept").get("notices")


@pytest.mark.parametrize("comes_by", ["merge", "transcripts"])
def test_a_merged_skim_gives_way_to_the_full_reading(home, comes_by):
    whole, merged = home.another(), home.another()
    for each in home, whole:
        each.add(*mixed_history())
    home.totals()
    expected = whole.audit()
    merged.run("store_merge", file=str(home.store))
    assert merged.audit()["notices"]
    if comes_by == "merge":
        merged.run("store_merge", file=str(whole.store))
    else:
        merged.add(*mixed_history())
    assert {**merged.audit(), "ingest": None} == {**expected, "ingest": None}
    assert merged.timelines() == whole.timelines()


def skimmed_and_whole(home):
    """Return two homes with the same transcripts, of which the first has only been skimmed."""
    whole = home.another()
    for each in home, whole:
        each.add(*mixed_history(), fail(Claude("loop", at="2026-03-03T09:00:00+00:00"), 6))
    home.totals(), whole.run("sources")
    assert skimmed(home) and not skimmed(whole)
    return home, whole


@pytest.mark.parametrize("order", [{"session": "s1"}, {"session": "t1"}, {"until": "2026-03-02"}])
def test_what_is_forgotten_of_a_skim_is_not_read_in_later(home, order):
    home, whole = skimmed_and_whole(home)
    assert home.run("forget", **order) == whole.run("forget", **order)
    assert home.audit() == whole.audit()
    assert home.timelines() == whole.timelines()


@pytest.mark.parametrize("transcripts", ["kept", "gone"])
def test_a_damaged_store_of_skims_is_rescued(home, transcripts):
    home, whole = skimmed_and_whole(home)
    home.run("daily_backup")
    home.write(home.store, b"x" * 4096)
    if transcripts == "gone":
        shutil.rmtree(home.path / ".claude"), shutil.rmtree(home.path / ".codex")
    home.cli("store", "rescue", "--yes")
    assert home.totals() == whole.totals()
    if transcripts == "kept":
        assert home.timelines() == whole.timelines()
    else:
        assert "Only the usage is known" in home.audit()["notices"][0]


def test_an_agent_that_asks_of_a_skim_is_told_the_same(home):
    home, whole = skimmed_and_whole(home)
    told = [
        each.run("spending", cwd="/work/kettle", days=0, thread="loop") for each in (home, whole)
    ]
    assert told[0] == told[1] and told[0]["project"]["metrics"]["failed_calls"]


def test_a_skimmed_session_raises_its_alert(home):
    home.add(session := fail(Claude(), 6))
    home.totals()
    assert skimmed(home)
    assert look(home, session) == look(home.another(), session) != []


def test_the_rest_is_read_in_the_background(home, monkeypatch):
    monkeypatch.setattr(skims, "complete_later", complete_later)
    home.add(Claude("s", home.path).shell("ls").shell("make"))
    totals = home.totals()
    until(lambda: not skimmed(home) and not list(home.store.parent.glob("*.skims.lock")))
    assert home.totals() == totals and len(home.timelines()["s"].calls) == 2
