"""Links through amends, rebases and squashes, and spend that was thrown away."""

import pytest

from agentctx.core.git import journal
from agentctx.core.git.repository import Repository
from tests.commits.clone import REST
from tests.support.home import until


@pytest.fixture
def topic(clone):
    """Two sessions' commits on a branch, a week ago, and a later commit on main."""
    clone.git("checkout", "-b", "topic")
    first = clone.session("s1", "topic").write("a.py").commit("First")
    second = clone.session("s2", "topic").read("b.py").write("b.py").commit("Second")
    clone.wait(days=7)
    clone.git("checkout", "main")
    clone.change("c.py")
    clone.commit("Meanwhile")
    clone.git("checkout", "topic")
    return first, second


def squash_by_rebase(clone):
    clone.git("rebase", "-i", "main", GIT_SEQUENCE_EDITOR="sed -i.old 2s/pick/fixup/")


def squash_by_reset(clone):
    clone.git("reset", "--soft", "HEAD~2")
    clone.commit("All of it")


def squash_by_merge(clone):
    clone.git("checkout", "main")
    clone.git("merge", "--squash", "topic")
    clone.commit("All of it")
    clone.git("branch", "-D", "topic")


@pytest.mark.parametrize("squash", [squash_by_rebase, squash_by_reset, squash_by_merge])
def test_a_squash_has_the_links_and_the_cost_of_its_parts(clone, topic, squash):
    squash(clone)
    assert clone.requests() == {clone.head(): 5, REST: 0}
    links = clone.usage()[clone.head()]["links"]
    assert {each["session"]: each["through"] for each in links} == dict(
        zip(["s1", "s2"], topic, strict=True)
    )


@pytest.mark.slow
def test_the_hooks_keep_a_link_that_git_has_forgotten(clone, topic):
    clone.home.cli("hook", "install", cwd=clone.path)
    squash_by_rebase(clone)
    until(lambda: {*topic, clone.head()} <= journal.read(Repository(clone.path)).keys())
    clone.forget_old_commits()
    assert clone.links() == {clone.head(): {"s1": "id", "s2": "id"}}
    clone.home.cli("hook", "uninstall", cwd=clone.path)
    assert not (clone.path / ".git/agentctx").exists()
    assert clone.links() == {clone.head(): {"s1": "time"}}


@pytest.mark.parametrize(("forgets", "basis"), [(False, "id"), (True, "time")])
def test_a_rebase_and_a_new_subject_keep_each_link(clone, topic, forgets, basis):
    clone.git("rebase", "main")
    clone.git("commit", "--amend", "-m", "Better words")
    if forgets:
        clone.forget_old_commits()
    first, second = clone.git("rev-parse", "HEAD~", "HEAD").split()
    assert clone.links() == {first: {"s1": basis}, second: {"s2": basis}}
    assert clone.requests() == {first: 2, second: 3, REST: 0}


def test_an_amend_takes_the_edits_made_since(clone):
    old = clone.session("s1").write("a.py").commit("First")
    clone.session("s2").write("a.py")
    new = clone.commit("First", "--amend")
    later = clone.session("s3").write("a.py").commit("Later")
    assert clone.links() == {new: {"s1": "id", "s2": "edits"}, later: {"s3": "id"}}
    assert clone.audit("commit", old)["work"]["name"] == new


def test_a_branch_that_outlives_its_squash_is_counted_once(clone, topic):
    clone.git("checkout", "main")
    clone.git("merge", "--squash", "topic")
    squash = clone.commit("All of it (#7)")
    rows = clone.usage()
    assert clone.requests() == {topic[0]: 0, topic[1]: 0, squash: 5, REST: 0}
    assert [(rows[id]["counted_in"], rows[id]["sessions"]) for id in topic] == [
        (squash, ["s1"]),
        (squash, ["s2"]),
    ]


def test_a_commit_whose_lines_were_all_replaced_still_went_into_the_squash(clone):
    session = clone.session("s1")
    session.write("a.py").commit("First try")
    clone.git("checkout", "HEAD~", "a.py")
    session.prompt().write("a.py").write("a.py").commit("Second try")
    clone.wait(days=5)
    squash_by_reset(clone)
    assert clone.requests() == {clone.head(): 5, REST: 0}


def test_a_squash_is_known_by_its_lines_where_the_trunk_changed_the_file_too(clone):
    clone.git("checkout", "-b", "topic")
    clone.session("s1", "topic").write("a.py").commit("First")
    clone.wait(days=7)
    clone.git("checkout", "main")
    (path := clone.path / "a.py").write_text("import os\n" + path.read_text())
    clone.commit("Meanwhile")
    squash_by_merge(clone)
    assert clone.requests() == {clone.head(): 2, REST: 0}


def test_a_commit_that_was_thrown_away_is_dropped_though_its_file_changes_again(clone):
    lost = clone.session("s1").write("a.py").commit("Dead end")
    clone.git("reset", "--hard", "HEAD~")
    kept = clone.session("s2").write("a.py").turn().commit("Another way")
    assert clone.links() == {lost: {"s1": "id"}, kept: {"s2": "id"}}
    assert clone.fates() == {"kept": 3, "dropped": 2}


@pytest.mark.parametrize("subject", [None, "Go back"])
def test_a_revert_counts_until_it_is_itself_reverted(clone, subject):
    clone.session("s1").write("a.py").commit("Mistake")
    clone.wait(days=2 if subject else 0)
    if not subject:  # Only the message can tell, as the file has changed since.
        (path := clone.path / "a.py").write_text("import os\n\n\n\n" + path.read_text())
        clone.commit("Meanwhile")
    clone.git("revert", "HEAD" if subject else "HEAD~")
    if subject:
        clone.git("commit", "--amend", "-m", subject)
    assert clone.fates() == {"reverted": 2}
    assert clone.head() not in clone.links()
    clone.git("revert", "HEAD")
    assert clone.fates() == {"kept": 2}
