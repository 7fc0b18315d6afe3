"""Stores that are cloned, put back or rebuilt, on machines that all have the same names."""

import random
import shutil

import pytest

from tests.support.transcripts import SONNET, Claude, jsonl
from tests.team.support import rows, sent
from tests.team.test_overlap import assert_same_usage, history

pytestmark = pytest.mark.slow


def nameless(team):
    return team.join(user="", host="")


def image(member, folder):
    """As of a virtual machine: what is started from it has the same paths and the same ids."""
    shutil.copytree(member.path, folder)

    def boot():
        shutil.rmtree(member.path)
        shutil.copytree(folder, member.path)

    return boot


@pytest.mark.parametrize("pushed_before", [True, False])
def test_a_clone_does_not_take_off_what_its_twin_sent(team, tmp_path, pushed_before):
    member, session = nameless(team), Claude().turn()
    member.add(session)
    member.run("team_push", yes=True) if pushed_before else member.totals()
    twin = image(member, tmp_path / "twin")
    member.add(session.turn().turn())
    sent(member)
    first = image(member, tmp_path / "first")
    twin()
    member.add(Claude("own").turn())
    assert sent(member, dry_run=True) == sent(member) == (2, 0)
    assert (rows(member, "session"), sent(member)) == ({"s1": 3, "own": 1}, (0, 0))
    first()
    assert (rows(member, "session"), sent(member)) == ({"s1": 3, "own": 1}, (0, 0))


def test_new_prices_are_carried_after_a_rebuild(team):
    (member := team.join()).add(Claude().turn())
    sent(member)
    shutil.rmtree(member.store.parent)
    for price in (1000, 2000):
        team.join(home=member, more=f'[prices."{SONNET}"]\ninput = 0\noutput = {price}')
        sent(member)
        assert member.run("team_usage")["totals"] == member.totals()


def test_a_colleagues_later_copy_does_not_change_the_price(team):
    ann, bo = team.join(), team.join("bo", more=f'[prices."{SONNET}"]\ninput = 0\noutput = 0')
    for member in (ann, bo):
        member.add(Claude().turn())
        sent(member)
    assert bo.run("team_usage")["totals"] == ann.totals()


def test_an_exclusion_takes_back_what_was_sent_before_a_rebuild(team):
    (member := team.join()).add(Claude("a", cwd="/own/diary").turn(), Claude("b").turn())
    sent(member)
    shutil.rmtree(member.store.parent)
    sent(member)
    team.join(home=member, more='exclude = ["/own"]')
    assert sent(member) == (0, 2)
    assert "diary" not in team.dump()


def test_an_exclusion_does_not_keep_undoing_a_namesakes_push(team):
    sharing, private = team.join(), team.join(more='exclude = ["/work"]')
    for member in (sharing, private, sharing, private):
        member.add(Claude().turn())
        sent(member)
    assert rows(sharing, "session") == {"s1": 1}


@pytest.mark.parametrize("seed", range(6))
def test_any_order_of_growth_pushes_restores_and_rebuilds_equals_one_home(
    home, team, tmp_path, seed
):
    chance, transcripts = random.Random(seed), history()
    homes, images = [nameless(team) for _ in range(3)], []
    home.add(*transcripts)
    for step, transcript in enumerate(chance.sample(transcripts, len(transcripts))):
        early, member = chance.choices(homes, k=2)
        if not (early.path / transcript.name).exists():
            cut = chance.randint(2, len(transcript.lines))
            early.write(transcript.name, jsonl(transcript.lines[:cut]))
            sent(early)
            images.append((early, image(early, tmp_path / str(step))))
        member.add(transcript)
        sent(member)
        if chance.random() < 0.3:
            shutil.rmtree(member.store.parent)
        elif images and chance.random() < 0.5:
            member, boot = chance.choice(images)
            boot()
            sent(member)
    assert_same_usage(homes[0], home)
    for each in (home, forgetful := nameless(team)):
        each.add(*transcripts)
        each.run("forget", session="c4")
    for member in (forgetful, *homes):
        sent(member)
    assert_same_usage(homes[0], home)
