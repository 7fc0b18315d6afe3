"""Ranking by what is being worked on, and guessing."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentctx.contextlayer import activity
from tests.support.project import FILES
from tests.support.transcripts import Claude

REVIEW = "can you review the changes in this branch"
LID, UNITS = "kettle/lid.py", "kettle/units.py"
BAIT = {"review.py": "def review_branch_changes(comment, pr):\n    return address(comment)\n"}


def edited(path):
    return {path: f"{FILES[path]}\n# Edited.\n"}


def signals(project, task):
    files = project.run("task", text=task, dry_run=True)["files"]
    return {row["path"]: row["signals"] for row in files}


def test_a_task_with_no_clue_gets_the_branch_and_the_uncommitted_edits_and_no_code(project):
    project.commit(BAIT)
    project.git("switch", "-c", "hinges")
    project.commit(edited(LID))
    project.write(edited(UNITS))
    result = project.json("task", REVIEW, "--dry-run")
    assert {row["path"] for row in result["files"][:2]} == {LID, UNITS}
    assert result["guess"] and not result["excerpts"] and "```" not in result["brief"]
    assert "## Only a guess" in result["brief"]
    assert f"- {LID}: changed on this branch" in result["brief"]
    assert f"- {UNITS}: uncommitted changes" in result["brief"]


def test_in_a_guess_a_changed_file_of_any_role_comes_before_a_chance_match(project):
    project.commit(BAIT)
    project.write(edited("README.md"))
    assert project.ranked("have a look at the diff") == ["README.md", "review.py"]


def test_with_nothing_at_work_it_still_says_that_it_guesses(project):
    project.write(BAIT)
    project.git("add", ".")
    project.git("commit", "--amend", "--no-edit")
    brief = project.brief("address the review comment on the PR")
    assert "- review.py: a weak match" in brief and "```" not in brief


@pytest.mark.parametrize(
    "task",
    ["the thermostat trips too early", "hinge", "descaling", "review `review_branch_changes`"],
)
def test_words_that_say_where_outweigh_unrelated_work(project, task):
    project.commit(BAIT)
    best = project.ranked(task)[0]
    project.commit({"steam.py": "def vent():\n    pass\n"})
    project.write({"steam.py": "def vent():\n    return 1\n"})
    result = project.run("task", text=task, dry_run=True)
    assert result["files"][0]["path"] == best and result["excerpts"] and not result["guess"]


@pytest.mark.parametrize("path", ["a/pump.py", "b/pump.py"])
def test_of_two_files_that_match_alike_the_one_at_work_comes_first(project, path):
    project.commit({f"{n}/pump.py": f"def prime_pump():\n    return {n}\n" for n in "ab"})
    project.write({path: "def prime_pump():\n    return c\n"})
    project.git("add", path)
    assert project.ranked("prime_pump runs dry")[0] == path


def test_the_branch_is_what_no_trunk_has_whether_local_or_remote(project):
    clone = project.clone("clone")
    clone.git("switch", "-c", "hinges")
    clone.git("branch", "--delete", "main")
    clone.commit(edited(LID))
    project.commit(edited(UNITS))
    clone.git("pull", "--no-rebase", "--no-edit", "origin", "main")
    assert [path for path, each in signals(clone, REVIEW).items() if "branch" in each] == [LID]
    clone.git("branch", "master")  # HEAD stays where it is.
    assert not any("branch" in each for each in signals(clone, REVIEW).values())


def test_the_latest_commit_counts_most(project):
    for path in (UNITS, LID):
        project.commit(edited(path))
    assert project.ranked("yes, go ahead") == [LID, UNITS]


def test_what_a_session_edited_counts_more_than_what_it_read(project):
    project.home.add(Claude("s", project.root).read(LID).edit(UNITS).turn())
    assert project.ranked("ok, continue") == [UNITS, LID]
    assert f"- {UNITS}: in recent sessions" in project.brief("ok, continue")


def test_a_guess_brings_the_notes_on_the_files_at_work(project):
    project.init()
    project.run("gotcha", text="The hinge pin is left-handed", about=LID)
    assert "left-handed" not in project.brief(REVIEW)
    project.write(edited(LID))
    assert "left-handed" in project.brief(REVIEW)


class NoFiles:
    entries = {}


PATHS = st.sampled_from("abcdef")
GROUPS = st.lists(
    st.builds(activity.session_group, st.lists(PATHS), st.lists(PATHS), st.floats(0, 2e9))
)


@given(GROUPS, GROUPS, st.lists(PATHS), st.dictionaries(PATHS, st.sampled_from([0, 0.3, 1, 1.3])))
def test_all_signs_of_work_together_give_no_file_more_than_1(commits, sessions, branch, priors):
    found = activity.signals(activity.Past(commits, sessions, branch), NoFiles, priors).values()
    for path, prior in priors.items():
        assert 0 <= sum(each.get(path, 0) for each in found) * min(1, prior) <= 1 + 1e-9
