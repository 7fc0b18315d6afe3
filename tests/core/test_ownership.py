import shutil

import pytest

from agentctx.core.errors import AgentctxError
from agentctx.core.git.ownership import repository_at
from tests.faults.clones import git_folder
from tests.support.home import git


def test_every_layout_that_git_makes_is_the_folders_own(project, home):
    project.git("worktree", "add", "--detach", home.path / "linked")
    project.git("worktree", "add", "--detach", home.path / "old")
    (home.path / "old").rename(home.path / "moved")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", project.root, "module")
    git(home.path, "init", "--separate-git-dir=apart.git", "apart")
    git(home.path, "clone", "--bare", project.root, "bare/.bare")
    home.write("bare/.git", "gitdir: ./.bare\n")
    git(home.path / "bare", "worktree", "add", "--detach", "main")
    for name in ("linked", "moved", project.root / "module", "apart", "bare", "bare/main"):
        assert repository_at(home.path / name), name


def test_a_git_file_that_names_another_checkouts_repository_is_not_followed(project, home):
    project.git("worktree", "add", "--detach", home.path / "linked")
    shutil.copytree(home.path / "linked", home.path / "copy")
    home.write("unpacked/.git", f"gitdir: {project.root}/.git\n")
    for name in ("copy", "unpacked"):
        with pytest.raises(AgentctxError, match="another checkout's repository"):
            home.run("init", repo=name)
    assert home.run("task", text="warm_up", repo="copy", dry_run=True)["files"]
    git(home.path / "unpacked", "config", "core.worktree", home.path / "unpacked")
    assert repository_at(home.path / "unpacked")


def test_a_folder_that_passes_for_a_repository_is_searched_and_runs_nothing(project, home):
    home.write("program", '#!/bin/sh\ntouch "$0.ran"\n').chmod(0o755)
    project.commit(git_folder(home.path, "docs") | {"docs/a.md": "steam"})
    assert project.run("search", pattern="steam", root="docs")["text"] == "docs/a.md:1: steam"
    assert not (home.path / "program.ran").exists()
