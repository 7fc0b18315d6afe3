"""Codex's forks and subagents count on the server as they do in one home."""

import random

import pytest

from tests.ingest.test_codex_lineage import LINEAGES, descend, turn
from tests.support.transcripts import Codex
from tests.team.support import rows, sent
from tests.team.test_overlap import assert_same_usage

pytestmark = pytest.mark.slow


def spread(team, threads, machines):
    """Push one machine after the other, each with the threads of those letters."""
    for letters in machines.split():
        (member := team.join(letters)).add(*(each for each in threads if each.id in letters))
        sent(member)
    return member


@pytest.mark.parametrize("machines", ["abc", "a b c", "c b a", "ab ac", "bc a", "abc c", "c abc"])
def test_siblings_with_equal_counters_both_count(team, machines):
    parent = Codex("a").say().count(100)
    threads = [parent, *(descend(parent, id).say().count(300) for id in "bc")]
    member = spread(team, threads, machines)
    assert rows(member, "session", "input") == {"a": 100, "b": 300, "c": 300}


def test_a_copy_of_counters_is_known_for_a_response_until_its_maker_leaves(team):
    parent = Codex("a").say().record(100)
    child = descend(parent, "b", without=["token_usage_record"]).say().count(300)
    member = spread(team, [parent, child], "b a")
    assert rows(member, "session", "input") == {"a": 100, "b": 300}
    member.run("team_leave")
    assert rows(member, "session", "input") == {"b": 400}


def test_a_forgotten_parent_is_not_sent_through_its_forks(team):
    parent = Codex("a").say().count(100)
    (member := team.join()).add(parent, parent.fork("b").say().count(300), parent.fork("c"))
    member.run("forget", session="a")
    sent(member)
    assert rows(member, "session", "input") == member.rows("session", "input") == {"b": 300}


@pytest.mark.parametrize("seed", range(8))
def test_any_family_tree_on_any_machines_counts_each_request_once(home, team, seed):
    dice = random.Random(seed)
    begin = dice.choice([turn, lambda thread: thread])
    threads = [begin(Codex("a")).say().record(100)]
    for later, id in enumerate("bcdefg", 1):
        how = dice.choice([*LINEAGES]), dice.choice([(), ["token_usage_record"]])
        child = begin(descend(dice.choice(threads), id, *how, later=later))
        for _ in range(dice.randint(1, 2)):
            dice.choice([child.say().count, child.record])(dice.choice([100, 200]))
        threads.append(child)
    home.add(*threads)
    shares = {id: dice.sample(range(3), dice.randint(1, 2)) for id in "abcdefg"}
    machines = " ".join("".join(id for id in shares if n in shares[id]) for n in range(3))
    assert_same_usage(spread(team, threads, machines), home)
