"""A push sends only the projects that the user named or agreed to."""

import shutil

import pytest

from agentctx.core.errors import UsageError
from tests.doctor.support import expect
from tests.support.home import git, until
from tests.support.postgres import PASSWORD
from tests.support.transcripts import Claude, Codex
from tests.team.support import at_a_terminal, clone, rows, sent, waiting

pytestmark = pytest.mark.slow
KETTLE, NOVEL = "example.com/tea/kettle", "example.org/ann/novel"


@pytest.fixture
def ann(team):
    member = team.join()
    member.work = clone(member, "work/kettle", f"https://{KETTLE}")
    member.own = clone(member, "own/novel", f"https://{NOVEL}")
    member.add(Claude("a", member.work).turn(), Claude("b", member.own, branch="finale").turn())
    return member


def test_without_a_terminal_or_a_word_nothing_is_sent_not_even_a_name(team, ann):
    said = ann.cli("team", "push", cwd=ann.work, code=2).stderr
    assert KETTLE in said and "--yes" in said
    assert not any(word in team.dump() for word in ("kettle", "novel", "ann", "laptop"))


def test_a_dry_run_shows_what_waits_and_agrees_to_nothing(team, ann):
    assert ann.json("team", "push", "--dry-run", "--yes")["projects"] == [KETTLE, NOVEL]
    assert ann.json("team", "push", "--dry-run", "--project", ann.work)["projects"] == [KETTLE]
    assert waiting(ann) == [KETTLE, NOVEL]


def test_a_terminal_lists_the_projects_and_those_left_out_are_not_asked_about_again(team, ann):
    said = at_a_terminal(ann, "team", "push", typed="\n", code=1).stderr
    assert f"1  {KETTLE}" in said and f"2  {NOVEL}" in said
    at_a_terminal(ann, "team", "push", typed="7\n1\n")
    assert "Send which" not in at_a_terminal(ann, "team", "push", typed="all\n").stderr
    ann.add(Claude("c", ann.own.rename(ann.path / "moved")).turn())
    assert sent(ann) == (0, 0)
    assert not any(word in team.dump() for word in ("novel", "finale"))
    assert sent(ann, projects=["moved"]) == (2, 0)


def test_yes_agrees_to_what_is_there_now_and_a_script_goes_on_with_that(team, ann):
    assert f"{KETTLE}, {NOVEL}" in ann.cli("team", "push", "--yes").stdout.replace("\n", " ")
    ann.add(Claude("c", ann.work).turn(), Claude("d", "/papers/taxes").turn())
    assert "taxes" in ann.cli("team", "push").stderr
    assert rows(ann, "project") == {KETTLE: 2, NOVEL: 1}


@pytest.mark.parametrize("given", ["~/work", ".", "example.com/tea", "git@example.com:tea/kettle"])
def test_a_project_is_named_by_folder_or_by_remote(ann, given):
    (below := ann.work / "src").mkdir()
    assert sent(ann, projects=[given], cwd=below) == (1, 0)
    assert rows(ann, "project") == {KETTLE: 1}
    with pytest.raises(UsageError, match="no sessions of"):
        sent(ann, projects=["example.com/te"])


def test_a_folder_that_is_named_does_not_stand_for_its_namesakes(team, ann):
    for place in ("work", "own"):
        (notes := ann.path / place / "notes").mkdir()
        ann.add(Claude(place, notes).turn())
    sent(ann, projects=["notes"], cwd=ann.path / "work")
    assert rows(ann, "session") == {"work": 1}
    team.join(home=ann, more='projects = ["~/wrok"]')
    assert "~/wrok" in ann.run("team_push")["notices"][0]


def test_the_setting_is_the_whole_list_and_forget_still_reaches_what_fell_off_it(team, ann):
    team.join(home=ann, more='projects = ["~/work", "example.org/ann"]')
    ann.add(Claude("c", ann.own).turn().wait(days=2).turn(), Claude("d", "/papers/taxes").turn())
    assert waiting(ann) == []
    team.join(home=ann, more='projects = ["~/work"]')
    ann.add(Claude("e", ann.own).turn())
    assert sent(ann) == (0, 0)
    with pytest.raises(UsageError, match=r"team\.projects"):
        sent(ann, projects=[NOVEL])
    ann.run("forget", since="2026-03-03")
    sent(ann)
    assert rows(ann, "session") == {"a": 1, "b": 1, "c": 1}


@pytest.mark.parametrize("more", ["", 'projects = ["~/work", "~/own"]'])
def test_consent_is_for_one_server(team, ann, more):
    sent(team.join(home=ann, more=more))
    assert waiting(ann, env={"AGENTCTX_TEAM_URL": team.postgres.database()}) == [KETTLE, NOVEL]
    team.sql("DROP SCHEMA agentctx CASCADE")
    assert waiting(ann) == []
    assert rows(ann, "project") == {KETTLE: 1, NOVEL: 1}


def test_other_checkouts_of_an_agreed_repository_need_no_step_but_a_namesake_does(ann):
    ann.add(Claude("c", "/work/notes").turn())
    sent(ann)
    tree = ann.path / ".codex/worktrees/9f3c/kettle"
    ann.add(Codex("d", tree, git={"repository_url": f"https://{KETTLE}"}).say().count(5))
    ann.add(Claude("e", clone(ann, "again", f"https://{KETTLE}")).turn())
    ann.add(Claude("f", "/own/notes").turn())
    assert waiting(ann) == ["notes"]
    assert rows(ann, "project") == {KETTLE: 3, NOVEL: 1, "notes": 1}


def test_a_rebuilt_store_goes_on_with_what_was_agreed(ann):
    sent(ann, projects=[KETTLE])
    shutil.rmtree(ann.store.parent)
    ann.add(Claude("c", ann.work).turn())
    assert waiting(ann) == [NOVEL]
    assert rows(ann, "project") == {KETTLE: 2}


def test_a_checkout_that_is_pointed_at_an_unrelated_remote_waits(team, ann):
    sent(ann, projects=[KETTLE])
    git(ann.work, "remote", "set-url", "origin", "https://example.org/ann/venture")
    ann.add(Claude("c", ann.work, branch="pitch").turn())
    assert "example.org/ann/venture" in waiting(ann)
    assert not any(word in team.dump() for word in ("venture", "pitch"))
    assert rows(ann, "project") == {KETTLE: 1}


def test_a_branch_of_a_project_that_waits_does_not_leave_with_a_visiting_session(team, ann):
    session = Claude("c", ann.work).turn()
    for folder, branch in ((ann.own, "finale"), (ann.work / "gone", "lid")):
        session.cwd, session.branch = str(folder), branch
        ann.add(session.turn())
    sent(ann, projects=[KETTLE])
    assert "finale" not in team.dump()
    assert (rows(ann, "project"), rows(ann, "branch")["lid"]) == ({KETTLE: 4}, 1)
    sent(ann)
    assert rows(ann, "branch") == ann.rows("branch")


def test_the_daemon_sends_only_what_was_agreed_and_status_and_doctor_say_what_waits(team, ann):
    sent(ann, projects=[KETTLE])
    ann.sql("DELETE FROM run")  # So that a push is due.
    team.join(home=ann, more="every_minutes = 30").add(Claude("c", ann.work).turn())
    ann.write(".pgpass", f"*:*:*:owner:{PASSWORD}\n").chmod(0o600)
    daemon = ann.start_daemon()
    until(lambda: "projects wait" in ann.log())
    expect(ann, "team", "warn", NOVEL)
    daemon.terminate()
    assert rows(ann, "project") == {KETTLE: 2}
    (line,) = [x for x in ann.cli("team", "status").stdout.splitlines() if NOVEL in x]
    assert "waits" in line
