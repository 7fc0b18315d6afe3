"""No task gets into a commit by `git add -A`, and no secret into a file that is meant for git."""

import shutil

import pytest
from freezegun import freeze_time

from agentctx.core.errors import AgentctxError
from tests.contextlayer.test_clean_tree import RULES, with_committed_map
from tests.contextlayer.test_sync import NEW
from tests.faults import old_store
from tests.support.project import Project

KEY = "ghp_" + "x7Y8z9" * 6
TASK = "open the lid for the unannounced customer"


@pytest.mark.parametrize("set_up", [Project.init, with_committed_map])
def test_tasks_stay_out_of_git_on_a_branch_from_before_init(project, set_up):
    project.git("branch", "release")
    set_up(project).run("task", text=TASK)
    project.git("checkout", "release")
    assert TASK in project.text("TASK_HISTORY.jsonl") and project.addable() == []


def test_tasks_stay_out_of_git_in_a_worktree_and_in_a_clone_that_is_not_enrolled(project):
    project.init().git("worktree", "add", "../second")
    for each in (Project(project.home, "second", None), project.clone("theirs")):
        each.run("task", text=TASK)
        assert TASK in each.text("CURRENT_TASK.md") and each.addable() == []


def test_a_repository_that_lets_in_all_markdown_does_not_get_the_tasks(project):
    project.commit({".gitignore": "!*.md\n"})
    project.git("branch", "release")
    project.init().run("task", text=TASK)
    project.git("checkout", "release")
    assert project.addable() == []


def test_a_task_is_not_saved_where_no_rule_of_ours_holds(project):
    project.commit({RULES: "!CURRENT_TASK.md\n"})
    with pytest.raises(AgentctxError, match=r"git does not ignore \.ai-context/CURRENT_TASK\.md"):
        project.run("task", text=TASK)
    assert project.addable() == []


def test_task_files_that_were_committed_are_read_and_never_changed(project):
    with freeze_time("2020-01-01"):
        project.init().run("task", text="descaling")
    project.git("add", "--force", ".ai-context")
    project.commit()
    assert project.run("refresh")["ended_task"] == "descaling"
    assert project.run("health")["task"] is None
    for text in ("descaling", TASK):
        project.run("task", text=text)
        project.run("add", paths=["README.md"], symbols=[])
    assert project.addable() == [] and TASK in project.run("saved_task")["text"]
    history = [each["task"] for each in project.run("task_history")["tasks"]]
    assert history == [TASK, "descaling", "descaling"]


@pytest.mark.parametrize("initialised", [False, True])
def test_a_target_that_we_made_is_ignored_until_a_person_writes_in_it(project, initialised):
    if initialised:
        project.init()
    project.run("task", text=TASK, target="codex,cursor")
    assert TASK in (project.root / "AGENTS.md").read_text() and project.addable() == []
    project.home.write(project.root / "AGENTS.md", "Mine\n", "ab")
    project.run("refresh") if initialised else project.run("task", text=TASK, target="codex")
    assert project.addable() == ["AGENTS.md"]


def test_what_is_written_into_tracked_files_is_masked(project):
    project.init().commit({"AGENTS.md": "Mine\n"})
    project.write({"kettle/cloud.py": f'def upload():\n    return "{KEY}"\n'})
    project.run("task", text=f"upload fails with {KEY}", target="codex")
    project.run("gotcha", text=f"Deploy with {KEY}", instead=f"Set TOKEN={KEY}")
    project.run("decide", text="Use the cloud", reason=f"It takes {KEY}", by_agent=True)
    changed = project.git("diff")
    assert KEY not in changed and changed.count("***") >= 5
    assert "def upload" in changed and "## Command output" in changed


def test_the_exclude_file_keeps_every_byte_that_it_had(project):
    project.write({".git/info/exclude": (mine := b"\xef\xbb\xbf# caf\xe9\r\n*.log"), "a.log": ""})
    project.init().commit(NEW)
    project.run("task", text=TASK, target="codex")
    project.run("refresh")
    text = (project.root / ".git/info/exclude").read_bytes()
    assert text.startswith(mine) and text.count(b"CURRENT_TASK") == 1
    assert "a.log" not in project.git("ls-files")


def test_an_exclude_file_that_is_a_link_is_not_written_through(project):
    (project.root / ".git/info/exclude").unlink()
    (project.root / ".git/info/exclude").symlink_to(outside := project.home.write("outside", "#"))
    project.init().run("task", text=TASK)
    assert outside.read_text() == "#" and project.addable() == []


def as_released(project):
    """Save a task as version 0.1 did, with only a committed .gitignore to hide it."""
    project.git("branch", "release")
    with_committed_map(project).run("task", text=TASK)
    project.git("add", "--force", RULES)
    project.commit()
    project.write({".git/info/exclude": ""})


def test_the_first_command_after_an_upgrade_hides_the_tasks_of_every_repository(project):
    as_released(project)
    shutil.rmtree(project.home.store.parent / "backups", ignore_errors=True)
    for file in project.home.store.parent.glob(f"{project.home.store.name}*"):
        file.unlink()
    old_store.restore(project.home)
    project.home.totals()
    project.git("checkout", "release")
    assert project.addable() == []


@pytest.mark.parametrize("commits", [False, True])
def test_a_git_add_that_beat_the_first_hook_after_an_upgrade_is_undone_or_told(project, commits):
    as_released(project)
    project.git("checkout", "release")
    project.write({"hotfix.py": "x = 1\n"})
    project.git("add", "-A")
    if commits:
        project.git("commit", "-m", "Fix")
    project.run("refresh", event="post-checkout")
    told = any("Your tasks are in git" in each for each in project.run("health")["problems"])
    assert told == commits and TASK in project.text("TASK_HISTORY.jsonl")
    if not commits:
        assert project.git("diff", "--cached", "--name-only").split() == ["hotfix.py"]
