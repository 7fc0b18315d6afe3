"""Nothing of an excluded repository reaches the server, even with --yes."""

import shutil

import pytest

from agentctx.core.errors import UsageError
from tests.doctor.support import expect
from tests.support.home import git
from tests.support.transcripts import Claude, Codex
from tests.team.support import clone, rows, sent, waiting

pytestmark = pytest.mark.slow
KETTLE, DIARY = "example.com/tea/kettle", "example.org/ann/diary"


@pytest.fixture(params=[f"https://{DIARY}", None])
def url(request):
    return request.param


def member_with_a_diary(team, url=f"https://{DIARY}", used=True):
    member = team.join(more='exclude = ["~/own"]')
    member.work = clone(member, "kettle", f"https://{KETTLE}")
    member.diary = clone(member, "own/diary", url)
    member.add(Claude("work", member.work).turn())
    if used:
        member.add(Claude("diary", member.diary, branch="secret").turn())
    return member


def assert_only_work_is_sent(team, member, requests=1):
    sent(member)
    assert rows(member, "project") == {KETTLE: requests}
    assert not any(word in team.dump() for word in ("diary", "secret"))


@pytest.mark.parametrize("entry", ["~/onw", "$HOME/own", "~/own/*", "~/own/diary/.git/HEAD"])
def test_an_entry_that_names_no_folder_stops_the_push(team, entry):
    member = team.join(home=member_with_a_diary(team), more=f'exclude = ["{entry}"]')
    assert entry in member.cli("team", "push", "--yes", code=2).stderr
    assert team.dump() == "[]"
    expect(member, "team", "fail", entry)
    assert entry in member.run("team_status")["error"]


@pytest.mark.parametrize("pushed_before", [True, False])
def test_a_renamed_folder_stops_the_push_and_its_past_stays_out_afterwards(team, pushed_before):
    member = member_with_a_diary(team)
    member.add(Claude("loose", member.path / "own/secret-papers").turn())
    sent(member) if pushed_before else member.totals()
    (member.path / "own").rename(member.path / "private")
    member.add(Claude("later", member.path / "private/diary", branch="secret").turn())
    with pytest.raises(UsageError, match="is gone"):
        sent(member)
    for more in ('exclude = ["~/private"]', ""):
        assert_only_work_is_sent(team, team.join(home=member, more=more))


def test_it_follows_a_repository_that_is_moved_out_and_deleted(team, url):
    member = member_with_a_diary(team, url)
    sent(member)
    moved = member.diary.rename(member.path / "journal")
    member.add(Claude("later", moved, branch="secret").turn())
    assert_only_work_is_sent(team, member)
    shutil.rmtree(moved)
    assert_only_work_is_sent(team, member)


@pytest.mark.parametrize(
    ("tree", "removed"),
    [
        ("trees/one", False),
        ("trees/one", True),
        (".codex/worktrees/ab12/diary", "with its branch"),
        ("diary-fix", "with its branch"),
    ],
)
def test_it_covers_a_worktree_that_was_never_seen(team, tree, removed):
    member = member_with_a_diary(team, None, used=False)
    git(member.diary, "worktree", "add", "-b", "secret", member.path / tree)
    member.add(Claude("task", member.path / tree, branch="secret").turn())
    if removed:
        git(member.diary, "worktree", "remove", member.path / tree)
    if removed == "with its branch":
        git(member.diary, "branch", "-D", "secret")
    assert_only_work_is_sent(team, member)


def test_it_covers_another_clone_and_a_folder_known_only_by_its_remote(team):
    member = member_with_a_diary(team, used=False)
    member.add(Codex("task", "/gone/task", git={"repository_url": f"https://{DIARY}"}).count(5))
    assert_only_work_is_sent(team, member)
    member.add(Claude("copy", clone(member, "copy", f"https://{DIARY}"), branch="secret").turn())
    assert_only_work_is_sent(team, member)


def test_a_work_clone_that_is_named_is_sent_beside_an_excluded_one(team):
    member = member_with_a_diary(team, f"https://{KETTLE}")
    assert sent(member) == (0, 0)
    assert [each["folder"] for each in member.run("team_status")["kept"]] == [str(member.work)]
    sent(member, projects=["kettle"])
    shutil.rmtree(member.diary)
    assert_only_work_is_sent(team, member)


@pytest.mark.parametrize("how", ["cd", "subagent", "link", "gone", "read by an earlier version"])
def test_a_session_that_visits_it_takes_no_branch_name_along(team, how):
    member = member_with_a_diary(team, used=False)
    git(member.diary, "branch", "secret")
    (link := member.path / "shortcut").symlink_to(member.diary)
    session = Claude("visit", member.work).turn()
    visitor = session.subagent("a1") if how == "subagent" else session
    visitor.cwd, visitor.branch = str(link if how == "link" else member.diary), "secret"
    member.add(session, visitor.turn())
    member.totals()
    if how == "gone":
        shutil.rmtree(member.diary)
    elif how == "read by an earlier version":
        member.sql("UPDATE sighting SET cwd = ''")
    assert_only_work_is_sent(team, member, requests=3)


def test_a_new_exclusion_takes_back_sessions_names_and_visited_branches(team):
    member = team.join(home=member_with_a_diary(team))
    session = Claude("visit", member.work).turn()
    session.cwd, session.branch = str(member.diary), "secret"
    member.add(session.turn())
    sent(member)
    assert rows(member, "branch")["secret"] == 2
    assert_only_work_is_sent(team, team.join(home=member, more='exclude = ["~/own"]'), requests=3)
    assert waiting(team.join(home=member)) == []
    assert rows(member, "project")[DIARY] == 1


def test_it_takes_back_sessions_that_only_a_lost_store_knew(team, url):
    member = team.join(home=member_with_a_diary(team, url))
    sent(member)
    shutil.rmtree(member.store.parent)
    shutil.rmtree(member.path / ".claude")
    assert_only_work_is_sent(team, team.join(home=member, more='exclude = ["~/own"]'))


def test_an_excluded_folder_of_a_repository_is_excluded_in_its_worktrees(team):
    member = team.join(more='exclude = ["kettle/diary"]')
    (work := clone(member, "kettle", f"https://{KETTLE}")).joinpath("diary").mkdir()
    git(work, "worktree", "add", "-b", "lid", tree := member.path / "tree")
    member.add(Claude("a", tree).turn(), Claude("b", tree / "diary", branch="secret").turn())
    assert_only_work_is_sent(team, member)
