"""The real husky, lefthook and pre-commit."""

import subprocess
import sys

import pytest

from tests.hooks.clone import HOOKS, Clone, snapshot, write
from tests.support.packages import make_venv

pytestmark = pytest.mark.slow

NPM = ["husky@9.1.7", "lefthook@2.3.3"]
PIP = ["pre-commit==4.7.0"]
PRE_COMMIT = f"""\
default_install_hook_types: [{", ".join(HOOKS)}]
repos:
- repo: local
  hooks:
  - {{id: a, name: a, entry: echo theirs, language: system, always_run: true, verbose: true}}
"""
LEFTHOOK = "".join(f"{hook}:\n  jobs:\n    - run: echo theirs\n" for hook in HOOKS[:3])
MANAGERS = {
    "husky": (["husky"], ".husky/post-commit", "echo theirs\n"),
    "lefthook": (["lefthook", "install"], "lefthook.yml", LEFTHOOK),
    "pre-commit": (["pre-commit", "install"], ".pre-commit-config.yaml", PRE_COMMIT),
}


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """A session's fixtures are made before `home` clears the settings that npm and pip need."""
    folder = tmp_path_factory.mktemp("managers")
    npm = ["npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix", folder]
    subprocess.run([*npm, *NPM], check=True)
    make_venv(folder / "venv", *PIP, python=sys.executable)
    node = subprocess.check_output(["node", "-p", "path.dirname(process.execPath)"], text=True)
    return f"{folder}/node_modules/.bin:{folder}/venv/bin:{node.strip()}:/usr/bin:/bin"


@pytest.fixture
def clone(home, programs):
    made = Clone.create(home.path / "René's repo")
    made.env = {"PATH": programs}
    return made


def configure(clone, manager):
    """Returns the command that installs the manager's hooks."""
    command, name, text = MANAGERS[manager]
    write(clone.root / name, text, 0o644)
    clone.git("add", ".")
    clone.commit()
    return command


@pytest.mark.parametrize("manager", MANAGERS)
def test_hooks_added_after_a_manager_outlive_its_next_install(clone, manager):
    command = configure(clone, manager)
    clone.run(*command)
    before = snapshot(clone.root)
    clone.install()
    assert "theirs" in clone.hears_every_hook()
    clone.run(*command)
    assert clone.installed() == HOOKS
    assert "theirs" in clone.hears_every_hook()
    assert set(clone.install().values()) == {"unchanged"}
    if manager != "husky":
        assert clone.git("status", "--porcelain") == ""
    clone.uninstall()
    assert snapshot(clone.root) == before


@pytest.mark.parametrize("again", [True, False])
@pytest.mark.parametrize("manager", MANAGERS)
def test_a_manager_added_later_ends_up_as_if_we_had_never_been_there(clone, home, manager, again):
    control = Clone.create(home.path / "control")
    control.env = clone.env
    for each in (clone, control):
        command = configure(each, manager)
        write(each.hooks / "post-commit", "#!/usr/bin/env perl\nprint 'mine';\n")
        write(each.hooks / "post-merge", "#!/bin/sh\necho mine\n")
    clone.install()
    for each in (clone, control):
        each.run(*command)
    assert clone.installed() == {"husky": [], "lefthook": HOOKS[3:], "pre-commit": HOOKS}[manager]
    if again:
        clone.install()
        said = clone.hears_every_hook()
        assert "theirs" in said
        assert ("mine" in said) == (manager == "pre-commit")
    clone.uninstall()
    ours, theirs = (
        {path.relative_to(each.root): state for path, state in snapshot(each.root).items()}
        for each in (clone, control)
    )
    assert ours == theirs


@pytest.mark.parametrize("manager", ["lefthook", "pre-commit"])
def test_the_users_hook_comes_back_when_the_manager_leaves_first(clone, manager):
    command = configure(clone, manager)
    write(clone.hooks / "post-commit", "#!/usr/bin/env perl\nprint 'mine';\n")
    before = snapshot(clone.root)
    clone.run(*command)
    clone.install()
    clone.run(manager, "uninstall")
    assert clone.commit() == "mine"
    clone.uninstall()
    assert snapshot(clone.root) == before
