"""A sync that nobody asked for never modifies a tracked file, and is never in git's way."""

import pytest
from freezegun import freeze_time

from agentctx.contextlayer import workspace
from tests.contextlayer.test_sync import EDIT, NEW
from tests.support.home import until
from tests.support.project import Project

MAP, RULES = ".ai-context/ARCHITECTURE.md", ".ai-context/.gitignore"
OLD_RULES = (
    "# agentctx: start\nCURRENT_TASK.md\nsession.json\nTASK_HISTORY.jsonl\ntasks/\n.agentctx-*\n"
    "SYMBOLS.md\n# agentctx: end\n"
)


def with_committed_map(project):
    """As version 0.1 left a repository: the map and the .gitignore are tracked."""
    project.init().write({RULES: OLD_RULES, ".git/info/exclude": ""})
    project.commit()
    assert {MAP, RULES} <= set(project.git("ls-files").split())
    return project


def served(project):
    return project.run("document", name="ARCHITECTURE.md")["text"]


def test_a_commit_refreshes_the_map_and_the_next_pull_works(project):
    clone = project.init().clone("mine").init(hooks=True)
    project.commit(EDIT)
    clone.commit(NEW)
    until(lambda: "whistle" in clone.text("ARCHITECTURE.md"))
    assert clone.dirty() == []
    clone.git("pull", "--rebase")
    until(lambda: "slam" in clone.text("ARCHITECTURE.md"))
    assert clone.dirty() == []


def test_a_committed_map_changes_only_on_sync_and_agents_get_the_fresh_one(project):
    with_committed_map(project).commit({MAP: f"{project.text('ARCHITECTURE.md')}Our words.\n"})
    for n in range(6):
        project.commit({f"kettle/whistle{n}.py": "def blow():\n    pass\n"})
    assert project.run("refresh")["changed"] == [".ai-context/SYMBOLS.md"]
    assert project.run("init")["changed"] == project.dirty() == []
    fresh = served(project)
    assert "whistle5" in fresh and "Our words." in fresh
    assert "stale" not in project.brief("blow") and "whistle" in project.brief("blow")
    assert "The committed map is stale" in project.run("health")["problems"][0]
    assert project.run("sync")["changed"] == [MAP]
    assert project.text("ARCHITECTURE.md") == fresh


def test_committed_symbols_change_only_on_sync(project):
    project.write({".ai-context/config.toml": "[sync]\ncommit_symbols = true\n"})
    project.init().commit(NEW)
    assert project.run("refresh")["changed"] == [MAP] and project.dirty() == []
    assert project.run("sync")["changed"] == [".ai-context/SYMBOLS.md"]


@pytest.mark.parametrize("how", ["checkout", "merge", "rebase", "cherry-pick"])
def test_a_branch_that_tracks_the_generated_files_can_be_taken(project, how):
    project.init().git("checkout", "-b", "tracks")
    project.write({RULES: OLD_RULES})
    project.git("add", "--force", MAP, RULES)
    project.commit()
    project.git("checkout", "main")
    project.commit(NEW)
    assert {MAP, RULES} <= set(project.run("refresh")["changed"])
    project.git(how, "tracks")
    project.run("refresh")
    assert project.dirty() == [] and "whistle" not in project.text("ARCHITECTURE.md")


def test_a_team_can_stop_committing_the_map(project):
    clone = with_committed_map(project).clone("theirs").init()
    project.git("rm", "--cached", MAP)
    project.run("refresh")
    project.commit(NEW)
    clone.git("pull", "--rebase")
    for each in (project, clone):
        each.run("refresh")
        assert each.dirty() == [] and "whistle" in each.text("ARCHITECTURE.md")


def test_a_checkout_that_overtakes_a_sync_keeps_its_own_map(project, monkeypatch):
    project.init().git("checkout", "-b", "tracks")
    project.git("add", "--force", MAP)
    project.commit()
    project.git("checkout", "main")
    project.commit(NEW)
    write = workspace.write_atomically

    def overtaken(path, *args, **more):
        if path == project.own("ARCHITECTURE.md"):
            project.git("checkout", "tracks")
        return write(path, *args, **more)

    monkeypatch.setattr(workspace, "write_atomically", overtaken)
    project.run("refresh")
    assert project.git("branch", "--show-current") == "tracks\n" and project.dirty() == []


def test_git_sees_a_map_once_a_person_writes_in_it(project):
    project.init().home.start_daemon()
    project.commit(NEW)
    until(lambda: "synced" in project.home.log())
    project.git("worktree", "add", "../second")
    second = Project(project.home, "second", None)
    until(second.own("SYMBOLS.md").exists)
    project.write({MAP: f"{project.text('ARCHITECTURE.md')}My words.\n"})
    until(lambda: project.addable() == [MAP])
    second.run("refresh")
    assert (project.addable(), second.addable()) == ([MAP], [])


@pytest.mark.parametrize("crlf", ["false", "true"])
def test_the_end_of_a_task_leaves_a_tracked_target_unmodified(project, crlf):
    project.git("config", "core.autocrlf", crlf)
    project.init().commit({"AGENTS.md": (mine := b"Mine\r\n")})
    with freeze_time("2020-01-01"):
        project.run("task", text="open the lid", target="codex")
    project.commit(NEW)
    assert project.run("refresh")["ended_task"] == "open the lid"
    assert (project.root / "AGENTS.md").read_bytes() == mine and project.dirty() == []


def test_the_end_of_a_task_keeps_a_persons_edits_of_the_target(project):
    project.init().commit({"AGENTS.md": "Mine\n"})
    with freeze_time("2020-01-01"):
        project.run("task", text="open the lid", target="codex")
    project.home.write(project.root / "AGENTS.md", "More\n", "ab")
    project.commit(NEW)
    project.run("refresh")
    text = (project.root / "AGENTS.md").read_text()
    assert text.startswith("Mine\n") and text.endswith("More\n") and "open_lid" not in text


@pytest.mark.parametrize(("op", "params"), [("sync", {}), ("task", {"text": "descaling"})])
def test_a_brief_that_was_committed_stays_until_the_user_acts(project, op, params):
    project.init().commit({"AGENTS.md": "Mine\n"})
    with freeze_time("2020-01-01"):
        project.run("task", text="open the lid", target="codex")
    project.commit()
    assert project.run("refresh")["ended_task"] and project.dirty() == []
    project.run("task", text="an agent's question", by_agent=True)
    assert project.dirty() == []
    project.run(op, **params)
    assert "open_lid" not in (project.root / "AGENTS.md").read_text()
