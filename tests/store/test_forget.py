import pytest
from freezegun import freeze_time

from agentctx.core.errors import UsageError
from agentctx.core.folders import backups_of
from agentctx.store import database, queries
from tests.support.home import git, repository
from tests.support.transcripts import Claude, Codex, actions


def traces(home, text):
    """Return the files of ours that hold the text."""
    files = [file for folder in home.folders[1:] for file in folder.rglob("*") if file.is_file()]
    return [file.name for file in files if text in file.read_bytes()]


def test_a_forgotten_project_leaves_no_trace_in_any_file_of_ours(home):
    diary = repository(home.path / "my diary")
    home.write(diary / "secret_plans.py", "def run_away():\n    pass\n")
    git(diary, "remote", "add", "origin", "https://example.com/me/diary")
    session = Claude("private", diary, branch="diary-work").read("secret_plans.py").turn()
    path = home.write(".claude/projects/-my-diary/private.jsonl", session.data)
    home.add(Codex("also", diary).run("cat secret_plans.py", 50), Claude("other").turn())
    for command in ("init --yes", "task run_away --dry-run", "daemon stop"):
        home.cli(*command.split(), cwd=diary)
    home.configure("[notify]\ndesktop = false")
    home.run("digest", days=0, send=True)
    home.run("daily_backup")
    home.write(home.folders.log, f'event=synced root="{diary}"\nevent=started\n')
    home.write(home.store.parent / "damaged-1/store.db", home.store.read_bytes())
    assert len(traces(home, b"diary")) >= 7

    home.cli("forget", "--project", diary, "--yes")
    assert traces(home, b"diary") == traces(home, b"secret_plans") == []
    assert home.log() == "event=started\n"
    path.write_bytes(session.turn().data)  # An old line that arrives late.
    assert home.rows("session") == home.rows("session", reingest=True) == {"other": 1}
    assert home.sql("SELECT count(*) FROM thread WHERE cwd LIKE '%diary'") == [(0,)]
    home.store.write_bytes(b"")
    path.unlink()
    assert home.json("store", "rescue", "--yes")["totals"]["requests"] == 1


def test_a_forgotten_session_stays_forgotten(home):
    session = Claude("private").read("DIARY.md")
    path = home.add(session.subagent("a").read("DIARY.md"), Claude("other").turn(), session)
    home.audit()
    assert home.run("forget", session="priv")["requests"] == 2
    assert traces(home, b"DIARY") == []
    path.unlink()
    home.write(".claude/projects/moved/copy.jsonl", session.turn().data)
    assert home.rows("session", reingest=True) == {"other": 1}
    assert (set(home.timelines()), home.audit()["metrics"]["sessions"]) == ({"other"}, 1)


@pytest.mark.parametrize(("forgotten", "left"), [("a", "b"), ("b", "a")])
@pytest.mark.parametrize("agent", [Claude, Codex])
def test_forgetting_one_side_of_a_fork_leaves_the_other_as_it_was(home, agent, forgotten, left):
    parent = Claude("a").turn().turn() if agent is Claude else Codex("a").count(1).count(2)
    fork = parent.fork("b")
    home.add(parent, fork.turn() if agent is Claude else fork.count(3))
    before = home.rows("session")
    home.run("forget", session=forgotten)
    assert home.rows("session") == home.rows("session", reingest=True) == {left: before[left]}


@pytest.mark.parametrize(("gone", "left"), [("claude", "codex"), ("codex", "claude")])
def test_of_two_agents_sessions_with_one_id_only_the_named_one_goes(home, gone, left):
    home.add(Claude("same").turn(), Codex("same").say().count(1000, 0))
    home.run("usage")
    home.run("daily_backup")
    with pytest.raises(UsageError, match=f"Give .*{gone}:same"):
        home.run("forget", session="same")
    home.run("forget", session=f"{gone}:sa")
    assert home.rows("agent") == {left: 1}
    (backup,) = backups_of(home.store).glob("*.db")
    with database.opened(backup) as db:
        assert [each.agent for each in queries.sessions(db, queries.Scope())] == [left]


def test_a_forgotten_period_goes_and_the_rest_of_its_sessions_stays(home):
    home.add(Claude().read("a.py").wait(days=1).read("b.py").wait(days=1).read("c.py"))
    home.run("forget", since="2026-03-03", until="2026-03-03")
    for reingest in (False, True):
        assert list(home.rows("day", reingest=reingest)) == ["2026-03-02", "2026-03-04"]
        assert actions(home.timelines()["s1"])["reads"] == [f"/work/kettle/{n}.py" for n in "ac"]


def test_a_forgotten_project_records_only_new_work(home):
    home.add(Claude("old").turn(), Claude("other", "/work/pump").turn())
    with freeze_time("2026-04-01"):
        home.run("forget", project="/work/kettle/")
    home.add(Claude("found late").turn(), Claude("new", at="2026-04-02T00:00Z").turn())
    assert home.rows("session", reingest=True) == {"other": 1, "new": 1}


def test_nothing_is_forgotten_without_consent(home):
    home.add(Claude().turn())
    assert "--yes" in home.cli("forget", "--session", "s1", code=2).stderr
    assert "would forget 1 request" in home.cli("forget", "--session", "s1", "--dry-run").stdout
    assert home.totals()["requests"] == 1
    assert home.json("forget", "--session", "s1", "--yes")["forgotten"]
    assert home.totals()["requests"] == 0


@pytest.mark.parametrize(
    "what",
    [
        {},
        {"session": "s"},
        {"session": "x"},
        {"project": "/no"},
        {"project": "", "until": "2027-01-01"},
    ],
)
def test_an_unclear_order_is_refused(home, what):
    home.add(Claude("s1").turn(), Claude("s2").turn())
    with pytest.raises(UsageError):
        home.run("forget", **what)
    assert home.totals()["requests"] == 2


def test_a_mistyped_project_is_not_taken_for_the_repository_around_it(home):
    repo = repository(home.path / "app")
    home.add(Claude(cwd=repo).turn())
    for op, params in (("forget", {"project": "old-clinet"}), ("usage", {"repo": "old-clinet"})):
        with pytest.raises(UsageError, match="not a folder"):
            home.run(op, cwd=repo, **params)


@pytest.mark.parametrize("agent", [Claude, Codex])
@pytest.mark.parametrize("what", [{"session": "private"}, {"project": "/own/diary"}])
def test_no_id_of_a_forgotten_session_stays_and_yet_it_does_not_come_back(home, agent, what):
    step = Claude.turn if agent is Claude else lambda each: each.count(len(each.lines))
    parent = step(step(agent("private-id", "/own/diary")))
    parent.cwd = "/work/kettle"
    fork = parent.fork("kept")
    for line in fork.lines if agent is Claude else ():
        line["cwd"] = fork.cwd
    home.add(parent, step(fork), *([parent.subagent("a").turn()] if agent is Claude else []))
    home.write(
        ".codex/session_index.jsonl",
        '{"id": "private-id", "thread_name": "A"}\n' if agent is Codex else "",
    )
    home.run("store_backup", file="before.db")
    home.run("daily_backup")
    home.run("mute_alerts", session="private")
    home.write(home.folders.log, "event=alert session=private-id\n")
    home.run("forget", **what)
    assert traces(home, b"private-id") == []

    home.add(step(fork))
    assert home.rows("session") == {"kept": 2}
    home.run("store_merge", file="before.db")
    assert home.rows("session") == home.rows("session", reingest=True) == {"kept": 2}
    home.run("store_backup", file="after.db")
    assert b"private-id" not in (home.path / "after.db").read_bytes()
    other = home.another()
    other.add(parent)
    other.totals()
    other.run("store_merge", file=str(home.path / "after.db"))
    assert other.rows("session") == {"kept": 2}
