"""However the bytes arrive, the stored history is the same."""

import json
import random
import signal
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.demo import story
from tests.support.event_logs import copilot, pi
from tests.support.home import samples, until
from tests.support.transcripts import Claude, actions, jsonl, mixed_history

FILES = [(each.name, each.data) for each in (*mixed_history(), copilot(), pi())]


def history(home):
    """All events of all threads, and the usage that is reported for them."""
    threads = {name: timeline.events for name, timeline in home.timelines().items()}
    return threads, home.run("usage", by="session")["rows"], home.rows("project"), home.skipped()


def in_one_pass(home, files):
    for name, data in files:
        home.write(name, data)
    return history(home)


@given(st.data())
def test_appends_split_at_any_byte_give_the_rows_of_one_pass(home, data):
    name, whole = data.draw(st.sampled_from(FILES))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(whole)), min_size=1, max_size=5)))
    split = home.another()
    for start, end in zip([0, *cuts], [*cuts, len(whole)], strict=True):
        split.write(name, whole[start:end], "ab")
        split.totals()
    assert history(split) == in_one_pass(home.another(), [(name, whole)])


@pytest.mark.parametrize(("name", "whole"), FILES, ids=[name for name, _ in FILES])
def test_a_poll_after_every_line_gives_the_rows_of_one_pass(home, name, whole):
    for line in whole.splitlines(keepends=True):
        for part in (line[:-1], b"\n"):
            home.write(name, part, "ab")
            home.totals()
    assert history(home) == in_one_pass(home.another(), [(name, whole)])


@given(st.permutations(FILES), st.randoms(use_true_random=False))
def test_files_in_any_order_and_in_parts_give_the_rows_of_one_pass(home, files, dice):
    shuffled = home.another()
    for partly in (True, False):
        for name, data in files:
            shuffled.write(name, data[: dice.randrange(len(data))] if partly else data)
            shuffled.totals()
    assert history(shuffled) == in_one_pass(home.another(), FILES)


ODD = st.sampled_from([None, -1, 1e308, 2**70, True, "", "x", "\0", [], [[]], [1], {}, {"type": 1}])


def spoilt(records, data):
    """Return the records, each with an odd value in one place."""
    for record in records:
        holder, key = record, data.draw(st.sampled_from(sorted(record)))
        while holder[key] and isinstance(holder[key], dict | list) and data.draw(st.integers(0, 4)):
            holder = holder[key]
            keys = sorted(holder) if isinstance(holder, dict) else range(len(holder))
            key = data.draw(st.sampled_from(keys))
        holder[key] = data.draw(ODD)
    return records


@given(st.data())
def test_a_field_of_any_type_fails_no_file(home, data):
    name, whole = data.draw(st.sampled_from(FILES))
    records = [json.loads(line) for line in whole.splitlines()]
    scratch = home.another()
    scratch.write(name, jsonl(spoilt(records, data)))
    assert "unreadable file" not in scratch.skipped()
    assert scratch.audit()["totals"] == scratch.totals()


def test_kill_9_during_an_ingest_then_a_restart_gives_the_same_totals(home):
    clean = home.another()
    for target in (home, clean):
        story.write(target.path, clock.instant("2026-03-30"))
        for name, data in FILES:
            target.write(name, data)
    started = time.monotonic()
    expected = clean.json("usage", "--by", "session")["rows"]
    duration = time.monotonic() - started

    dice, interrupted = random.Random(1), 0
    for attempt in range(10):
        if attempt % 2 == 0:
            for path in home.store.parent.glob("store.db*"):
                path.unlink()
        process = home.spawn(*dice.choice([["usage", "--reingest"], ["daemon", "run"]]))
        until(home.store.exists)
        time.sleep(dice.uniform(0, 0.7) * duration)  # The random point, not a wait.
        process.kill()
        interrupted += process.wait() == -signal.SIGKILL and not home.stored()
        if attempt % 2:
            assert home.run("usage", by="session")["rows"] == expected
            assert home.sql("PRAGMA integrity_check") == [("ok",)]
    assert interrupted


@pytest.mark.parametrize("sample", samples("*/*/totals.json"))
def test_sample_homes_are_counted_exactly(home, sample):
    home.fill_from(sample)
    rows = {row["key"]: row for row in home.run("usage", by="agent")["rows"]}
    for agent, expected in json.loads((sample / "totals.json").read_text()).items():
        if agent not in AGENTS:
            pytest.skip(f"{agent} is not read")
        counted = {name: rows[agent][name] for name in expected}
        assert counted == pytest.approx(expected, rel=0, abs=1e-6)


@pytest.mark.parametrize("sample", samples("homes/*/expected.json"))
def test_recorded_sessions_have_the_expected_reads_edits_and_failures(home, sample):
    home.fill_from(sample)
    threads = {name.rpartition("/")[2]: t for name, t in home.timelines().items()}
    for id, expected in json.loads((sample / "expected.json").read_text())["sessions"].items():
        for kind, found in actions(threads[id]).items():
            assert [each.removeprefix("/home/dev/demo_app/") for each in found] == expected[kind], (
                id
            )


@pytest.mark.parametrize("seed", range(8))
def test_settling_only_what_was_appended_equals_settling_everything(home, seed):
    """With a plain copy that overtakes its original, and responses that straddle a rollup."""
    dice, first = random.Random(seed), Claude("a")
    for n in range(5):
        first.reply(id=f"msg_{n:024}", read=9, output=1).wait(minutes=dice.choice([0, 20]))
        first.reply(id=f"msg_{n:024}", read=9, output=50).wait(minutes=dice.choice([-40, 0, 20]))
    copy = Claude("b")
    copy.lines = [line | {"sessionId": "b"} for line in first.lines]
    copy.now = first.now
    growing = [first, first.fork("f").turn(), copy.wait(hours=3).turn()][: dice.randint(1, 3)]
    left = {each.name: each.data.splitlines(keepends=True) for each in growing}

    def settled():
        home.totals()
        tables = "rollup", "sighting", "(SELECT id, first_at, last_at FROM thread)"
        return [home.sql(f"SELECT * FROM {table}") for table in tables]

    while waiting := [name for name in left if left[name]]:
        name, count = dice.choice(waiting), dice.randint(1, 5)
        home.write(name, b"".join(left[name][:count]), "ab")
        del left[name][:count]
        in_part = settled()
        home.sql("UPDATE thread SET dirty = 1, dirty_since = 0")
        assert settled() == in_part
