"""A project stays one through a rename, and two projects stay two."""

import shutil

import pytest

from tests.support.home import git
from tests.support.transcripts import Claude
from tests.team.support import clone, rows, sent, waiting

pytestmark = pytest.mark.slow
KETTLE, URN, POT = (f"example.com/tea/{name}" for name in ("kettle", "urn", "pot"))


def member(team, user):
    joined = team.join(user)
    joined.work = clone(joined, "app", f"https://{KETTLE}", founded="2020-01-01T00:00Z")
    joined.add(Claude(user, joined.work).turn())
    sent(joined)
    return joined


def rename(joined, name):
    git(joined.work, "remote", "set-url", "origin", f"https://{name}")
    assert waiting(joined) == []


def test_one_members_rename_keeps_the_project_whole_for_all(team):
    ann, bo = member(team, "ann"), member(team, "bo")
    git(ann.work, "remote", "set-url", "origin", f"https://{URN}")
    assert rows(ann, "user", repo=str(ann.work)) == {"ann": 1, "bo": 1}
    for renaming, name in ((ann, URN), (ann, "example.net/brew/urn"), (bo, URN)):
        rename(renaming, name)
        assert list(rows(bo, "project").values()) == [2]
        for each in (ann, bo):
            assert rows(each, "user", repo=str(each.work)) == {"ann": 1, "bo": 1}
    assert rows(bo, "project") == {"example.net/brew/urn": 2}
    audit = bo.run("team_audit", cwd=bo.work, days=0)
    assert (audit["totals"]["requests"], audit["metrics"]["sessions"]) == (2, 2)


def test_a_rename_that_one_member_takes_back_leaves_one_project(team):
    ann, bo = member(team, "ann"), member(team, "bo")
    for renaming, name in ((ann, URN), (bo, URN), (ann, KETTLE)):
        rename(renaming, name)
    assert list(rows(bo, "project").values()) == [2]


def test_projects_that_began_as_one_template_stay_apart(team):
    ann, bo, _ = (member(team, user) for user in ("ann", "bo", "cy"))
    rename(ann, URN), rename(bo, POT)
    assert rows(ann, "project") == {KETTLE: 1, URN: 1, POT: 1}


def test_a_new_repository_under_the_old_name_is_another_project(team):
    ann, _ = member(team, "ann"), member(team, "bo")
    rename(ann, URN)
    fresh = clone(cy := team.join("cy"), "app", f"https://{KETTLE}")
    cy.add(Claude("cy", fresh).turn())
    sent(cy)
    assert rows(cy, "project") == {URN: 2, KETTLE: 1}
    assert rows(cy, "user", repo=str(fresh)) == {"cy": 1}


def test_another_clone_in_the_folder_inherits_neither_history_nor_consent(team):
    ann = member(team, "ann")
    shutil.rmtree(ann.work)
    ann.add(Claude("new", clone(ann, "app", f"https://{POT}")).turn().turn())
    assert waiting(ann) == [POT]
    assert rows(ann, "project") == {KETTLE: 1}
    sent(ann)
    assert rows(ann, "project") == {KETTLE: 1, POT: 2}
