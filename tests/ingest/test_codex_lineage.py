"""What a fork or a subagent inherited is counted once, and what it made itself always counts."""

import random
from datetime import timedelta
from itertools import permutations

import pytest

from tests.support.transcripts import Codex, actions

LINEAGES = {
    "forked_from_id": lambda id: {"forked_from_id": id},
    "parent_thread_id": lambda id: {"parent_thread_id": id},
    "thread_spawn": lambda id: {"source": {"subagent": {"thread_spawn": {"parent_thread_id": id}}}},
    "copied_meta": lambda id: {},
}


def turn(thread):
    """Begin a turn whose id holds its time, as newer versions do."""
    time = f"{int(thread.now.timestamp() * 1000) + 1:012x}"
    return thread.add("event_msg", type="task_started", turn_id=f"{time[:8]}-{time[8:]}-7abc-8-9")


def descend(parent, id, lineage="forked_from_id", without=(), later=1):
    """Return a descendant that begins with a copy of the parent, less some types of record."""
    at = (parent.now + timedelta(hours=later)).isoformat()
    child = Codex(id, at=at, **LINEAGES[lineage](parent.id))
    if lineage != "copied_meta":
        without = (*without, "session_meta")
    kept = [r for r in parent.lines if not {r["type"], r["payload"].get("type")} & {*without}]
    child.lines[1:] = [line | {"timestamp": child.lines[0]["timestamp"]} for line in kept]
    child.total = parent.total
    return child


@pytest.mark.parametrize("lineage", LINEAGES)
@pytest.mark.parametrize("without", [(), ["token_usage_record"], ["token_count"], ["message"]])
def test_a_copy_counts_once_whichever_records_it_kept(home, lineage, without):
    parent = Codex("a").say().record(100).say().record(200)
    home.add(descend(parent, "b", lineage, without).say().record(400))
    home.totals()
    home.add(parent)
    assert (home.totals()["requests"], home.totals()["input"]) == (3, 700)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_siblings_with_equal_counters_both_count(home, order):
    parent = Codex("a").say().count(100)
    threads = [parent, *(descend(parent, id).say().count(300) for id in "bc")]
    for index in order:
        home.add(threads[index])
        home.totals()
    assert home.rows("session", "input") == {"a": 100, "b": 300, "c": 300}
    exported = home.cli("export").stdout.splitlines()[1:]
    assert len({row.split(",")[1] for row in exported}) == 3


def test_siblings_of_a_lost_parent_share_its_requests_but_not_their_own(home):
    parent = turn(Codex("a")).say().count(100)
    home.add(*(turn(descend(parent, id)).say().count(300) for id in "bc"))
    assert home.totals()["input"] == 700


def test_a_lost_parent_does_not_hide_the_grandparent(home):
    first = Codex("a").say().record(100)
    lost = descend(first, "b", "copied_meta", ["token_usage_record"]).say().count(200)
    lost.lines[0]["payload"]["forked_from_id"] = "a"
    home.add(first, descend(lost, "c", "copied_meta").say().count(400))
    assert home.rows("session", "input") == {"a": 100, "c": 600}


def test_a_migrated_subagent_keeps_its_own_requests_and_calls(home):
    parent = turn(Codex("a")).run("cat old.py", 100)
    child = turn(descend(parent, "b", "parent_thread_id")).run("cat new.py", 300)
    child.lines[0]["payload"]["subagent_history_start_ordinal"] = len(child.lines)
    home.add(parent, child)
    assert home.rows("session", "input") == {"a": 400}
    assert actions(home.timelines()["b"])["reads"] == ["/work/kettle/new.py"]


def test_a_forgotten_parent_does_not_return_through_a_copy_of_its_counters(home):
    parent = Codex("a").say().record(100)
    home.add(parent)
    home.cli("forget", "--session", "a", "--yes")
    home.add(descend(parent, "b", without=["token_usage_record"]).say().count(300))
    assert home.totals()["input"] == 300


@pytest.mark.parametrize("seed", range(12))
def test_any_family_tree_in_any_order_counts_each_request_once(home, seed):
    dice = random.Random(seed)
    threads, made = [turn(Codex("t0")).say().record(100)], 100
    for n in range(1, 7):
        dropped = dice.choice([(), ["token_usage_record"]])
        lineage = dice.choice([*LINEAGES])
        child = turn(descend(dice.choice(threads), f"t{n}", lineage, dropped, later=n))
        for _ in range(dice.randint(1, 2)):
            size = dice.choice([100, 200])  # Few sizes, so that siblings often agree.
            dice.choice([child.say().count, child.record])(size)
            made += size
        threads.append(child)
    for thread in dice.sample(threads, len(threads)):
        home.add(thread)
        home.totals()
    assert home.totals()["input"] == made
    assert home.audit()["totals"] == home.totals(reingest=True)
