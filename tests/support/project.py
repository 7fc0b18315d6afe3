"""A small project in a real repository."""

import json

from tests.support.home import git

FILES = {
    "pyproject.toml": """\
[project]
name = "kettle"
version = "1.0"
description = "Boils water"
dependencies = ["attrs>=20"]
[project.scripts]
kettle = "kettle.main:run"
[tool.pytest.ini_options]
""",
    "README.md": "# Kettle\n\n## Descaling\n\nUse vinegar once a month.\n",
    "kettle/__init__.py": '"""An electric kettle."""\n',
    "kettle/units.py": '''\
"""Temperatures."""


def to_celsius(degrees):
    return (degrees - 32) / 1.8
''',
    "kettle/heater.py": '''\
from kettle.units import to_celsius


class Heater:
    def warm_up(self, degrees):
        """Heat until the thermostat trips."""
        target = to_celsius(degrees)
        if target > 100:
            raise ValueError("water cannot exceed boiling point")
        return target

    def cool_down(self):
        self.power = 0
        return self.power
''',
    "kettle/lid.py": """\
from kettle.units import to_celsius


def open_lid(steam):
    hinge = to_celsius(steam)
    return hinge
""",
    "kettle/main.py": "from kettle import heater\n\n\ndef run():\n    heater.Heater()\n",
    "tests/test_heater.py": """\
from kettle.heater import Heater


def test_warm_up():
    assert Heater().warm_up(212) == 100
""",
}


class Project:
    def __init__(self, home, name="my projéct", files=FILES, *options):
        self.home, self.root = home, home.path / name
        self.root.mkdir(parents=True, exist_ok=True)
        if not (self.root / ".git").exists():
            self.git("init", "--initial-branch=main", *options)
        if files:
            self.commit(files)

    def git(self, *args):
        return git(self.root, *args)

    def write(self, files):
        for name, data in files.items():
            self.home.write(self.root / name, data)

    def commit(self, files=None, message="Change"):
        """Only these files, or with none given, everything."""
        self.write(files or {})
        self.git("add", "--", *(files or ["."]))
        self.git("commit", "--allow-empty", "-m", message)

    def clone(self, name, *options):
        git(self.home.path, "clone", *options, self.root.as_uri(), name)
        return Project(self.home, name, None)

    def run(self, op, **params):
        return self.home.run(op, cwd=self.root, **params)

    def cli(self, *args, **more):
        return self.home.cli(*args, cwd=self.root, **more)

    def json(self, *args, **more):
        return json.loads(self.cli(*args, "--json", **more).stdout)

    def init(self, hooks=False, commit_map=False):
        """Initialised, with the new files committed."""
        self.run("init")
        self.run("hook_uninstall")
        if commit_map:
            self.git("add", "--force", ".ai-context/ARCHITECTURE.md")
        self.commit()
        if hooks:
            self.run("hook_install")
        return self

    def own(self, name):
        return self.root / ".ai-context" / name

    def text(self, name):
        return self.own(name).read_text()

    def dirty(self):
        return self.git("--no-optional-locks", "status", "--porcelain").splitlines()

    def addable(self):
        """The files that `git add -A` would take."""
        listed = self.git("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        return sorted(listed.split("\0")[:-1])

    def ranked(self, task, **params):
        return [row["path"] for row in self.run("task", text=task, dry_run=True, **params)["files"]]

    def brief(self, task, **params):
        return self.run("task", text=task, dry_run=True, **params)["brief"]

    def snapshot(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}
