import pytest

from agentctx.hooks import blocks
from tests.doctor.support import examine, expect, follow, snapshot
from tests.support.home import PROGRAM, until


@pytest.fixture
def hook(project):
    project.run("hook_install")
    return project.root / ".git/hooks/post-commit"


def assert_git_reaches_us(home, project):
    expect(home, "hooks", "ok")
    home.write(project.root / ".git/agentctx/hook", f"#!/bin/sh\ntouch '{home.path}/'$1\n")
    project.git("commit", "--allow-empty", "-m", "Try")
    until((home.path / "post-commit").exists)


def test_a_lost_executable_bit_is_restored_only_on_a_hook_that_is_all_ours(home, project, hook):
    hook.chmod(0o644)
    expect(home, "hooks", "fail", "not executable")
    expect(home, "hooks", "ok", fix=True)
    home.write(hook, "true\n", "ab").chmod(0o644)
    follow(home, expect(home, "hooks", "fail", "not executable", fix=True))
    assert_git_reaches_us(home, project)


def test_an_overwritten_hook_gets_our_block_back_and_keeps_working(home, project, hook):
    hook.write_text(f"#!/bin/sh\ntouch '{home.path}/theirs'\n")
    expect(home, "hooks", "fail", "overwritten")
    assert examine(home, "hooks", fix=True)["repairs"][0]["done"]
    assert_git_reaches_us(home, project)
    assert (home.path / "theirs").exists()


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("exit 0", "fail"),
        ("exec true", "fail"),
        ("true && exit", "warn"),
        ("exec 2>&1 # exit", "ok"),
    ],
)
def test_our_block_is_moved_ahead_of_an_exit(home, project, hook, line, status):
    hook.write_bytes(hook.read_bytes().replace(blocks.BEGIN, f"{line}\n".encode() + blocks.BEGIN))
    expect(home, "hooks", status)
    examine(home, "hooks", fix=True)
    assert line in hook.read_text()
    assert_git_reaches_us(home, project)


def test_a_hook_with_crlf_cannot_run(home, hook):
    hook.write_bytes(hook.read_bytes().replace(b"\n", b"\r\n"))
    expect(home, "hooks", "fail", "CRLF")


def test_a_launcher_whose_program_has_moved_is_repointed(home, project, hook):
    script = project.root / ".git/agentctx/hook"
    script.write_text((sound := script.read_text()).replace(PROGRAM, "/gone/agentctx"))
    expect(home, "hooks", "fail", "/gone/agentctx")
    expect(home, "hooks", "ok", fix=True)
    assert script.read_text() == sound


def test_hooks_path_is_followed_in_each_worktree_but_not_written_unasked(home, project, hook):
    project.git("config", "core.hooksPath", "/dev/null")
    expect(home, "hooks", "fail", "not a folder")
    project.git("config", "core.hooksPath", ".githooks")
    row = expect(home, "hooks", "fail", "core.hooksPath", fix=True)
    assert not project.dirty()
    follow(home, row)
    project.git("-c", "core.hooksPath=/dev/null", "worktree", "add", tree := home.path / "tree")
    row = expect(home, "hooks", "fail", "core.hooksPath")
    assert row["subject"] == str(tree)
    follow(home, row)
    assert_git_reaches_us(home, project)


def test_hooks_that_the_user_removed_stay_removed(home, project, hook):
    project.run("hook_uninstall")
    expect(home, "hooks", "warn", "no hooks", fix=True)
    assert not hook.exists()


def test_git_is_missed_only_once_a_repository_needs_it(home, project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "/nowhere")
        expect(home, "git", "warn")
    project.run("hook_install")
    monkeypatch.setenv("PATH", "/nowhere")
    expect(home, "git", "fail")
    expect(home, "hooks", "skipped")


@pytest.mark.slow
def test_the_context_files(home, project):
    here = {"cwd": project.root}
    expect(home, "context", "skipped", **here)
    project.init()
    before = snapshot(home)
    expect(home, "context", "ok", **here)
    assert snapshot(home) == before
    for name in ("ARCHITECTURE.md", "GOTCHAS.md"):
        project.own(name).unlink()
        follow(home, expect(home, "context", "warn", f"{name} is missing", **here), **here)
        expect(home, "context", "ok", **here)
    project.own("config.toml").write_text("[broken")
    expect(home, "context", "fail", "config.toml", **here)
