import os
import shutil

import pytest

from agentctx.contextlayer import enrolment
from agentctx.core.errors import AgentctxError
from tests.contextlayer.test_sync import EDIT, NEW
from tests.support.home import git, until
from tests.support.project import Project


def without_token(project):
    """The enrolment as version 0.1 recorded it."""
    (record,) = project.home.folders.enrolled.iterdir()
    record.write_bytes(os.fsencode(project.root))
    (project.root / ".git/agentctx-enrolment").unlink()


def assert_not_enrolled(clone):
    assert enrolment.repositories(clone.home.folders) == []
    assert clone.run("refresh") == clone.run("refresh", event="post-commit") == {}
    assert clone.run("task", text="the lid", by_agent=True)["written"] == []
    with pytest.raises(AgentctxError, match="not enrolled"):
        clone.run("decide", text="Use gas", by_agent=True)
    assert clone.git("status", "--porcelain", "--ignored") == ""


def test_a_clone_is_not_written_to_until_its_user_enrols_it(project):
    clone = project.init().clone("theirs")
    project.run("withdraw")
    clone.commit(NEW)
    assert_not_enrolled(clone)


@pytest.mark.parametrize("old_record", [False, True])
@pytest.mark.parametrize("arrives", ["cloned", "moved"])
def test_another_clone_at_a_deleted_ones_path_is_not_enrolled(project, arrives, old_record):
    other = project.init().clone("other")
    project.run("hook_install")
    if old_record:
        without_token(project)
    shutil.rmtree(project.root)
    if arrives == "moved":
        other.root.rename(project.root)
    else:
        git(project.home.path, "clone", other.root, project.root)
    assert_not_enrolled(project)
    project.run("init")
    assert project.run("health")["enrolled"]


@pytest.mark.parametrize("hooks", [False, True])
def test_a_record_without_a_token_stays_valid_and_gets_one(project, hooks):
    without_token(project.init(hooks))
    assert [each.root for each in enrolment.repositories(project.home.folders)] == [project.root]
    assert project.run("refresh")["errors"] == []
    assert enrolment.records(project.home.folders)[0].token and project.run("health")["enrolled"]


def test_undoing_init_stops_the_syncing_and_keeps_the_notes(project):
    hooks = sorted(os.listdir(project.root / ".git/hooks"))
    project.init(hooks=True).write({".ai-context/config.toml": "[broken"})
    project.cli("init", "--undo")
    assert sorted(os.listdir(project.root / ".git/hooks")) == hooks
    assert not list(project.root.glob(".git/agentctx*"))
    assert project.run("refresh", event="post-commit") == {}
    assert project.own("DECISIONS.md").exists()


def test_a_moved_repository_keeps_syncing(project):
    project.init(hooks=True).root.rename(project.home.path / "moved")
    moved = Project(project.home, "moved", EDIT)
    until(lambda: "slam" in moved.text("SYMBOLS.md"))
