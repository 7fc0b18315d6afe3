"""What programs and people rely on: the released names, and what the terminal shows.

After a change that is meant to show, run this file with `--update-screens` and read the diff.
"""

import json
import os
import shlex
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

import pytest
from freezegun import freeze_time

from agentctx.cli.main import main
from tests.contract import tour
from tests.support.home import PROGRAM, Home, isolated

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "released.json").read_text())


@pytest.fixture
def home(monkeypatch):
    """A home whose path is always as long, since tables and paragraphs are fitted around it."""
    with (
        tempfile.TemporaryDirectory(prefix="h", dir="/tmp") as folder,
        isolated(Home(folder), monkeypatch) as made,
    ):
        yield made


@pytest.fixture
def run(home, monkeypatch, capsys):
    """Run a command line in the tour's repository, in this process, and return what it printed."""

    def run(line):
        monkeypatch.setattr(sys, "argv", [PROGRAM, *shlex.split(line)])
        try:
            main()
        except SystemExit as stop:
            assert not stop.code, capsys.readouterr()
        return capsys.readouterr().out

    monkeypatch.chdir(tour.furnish(home).root)
    monkeypatch.setenv("COLUMNS", "80")
    return run


def test_every_released_verb_keeps_its_flags(home):
    now = tour.flags(home, PROGRAM)
    lost = {verb: {*flags} - {*now.get(verb, ())} for verb, flags in RELEASED["flags"].items()}
    assert (RELEASED["flags"].keys() - now.keys(), [v for v in lost if lost[v]]) == (set(), [])


def test_every_released_tool_keeps_its_parameters_and_requires_no_more(home, project):
    now = tour.tools(home, project)
    for name, parameters in RELEASED["tools"].items():
        assert {each.rstrip("!") for each in parameters} <= {each.rstrip("!") for each in now[name]}
        assert {each for each in now[name] if each.endswith("!")} <= {*parameters}


def test_every_released_json_field_is_still_there(run):
    lost = {
        line: sorted({*fields} - tour.fields(json.loads(run(f"{line} --json"))))
        for line, fields in RELEASED["fields"].items()
    }
    assert {line: fields for line, fields in lost.items() if fields} == {}


def test_the_terminal_shows_what_it_showed(home, run, request):
    with freeze_time("2026-04-01T12:00Z"):
        shown = "".join(f"$ agentctx {line}\n{run(line)}\n" for line in tour.REPORTS)
    shown = shown.replace(home.path.name, "HOME")
    if request.config.getoption("--update-screens"):
        (HERE / "screens.txt").write_text(shown)
    assert shown == (HERE / "screens.txt").read_text()


def test_a_released_record_of_a_fix_is_followed_up_and_undone(home, run):
    root = os.getcwd()
    settings = home.write(f"{root}/.claude/settings.local.json", AFTER)
    name = sha256(f"{root}\0cap-shell-output".encode()).hexdigest()[:12]
    record = (HERE / "released_fix.json").read_text().replace("/PROJECT", root)
    home.write(home.folders.data / "fixes" / f"{name}.json", record)
    assert [each["id"] for each in json.loads(run("fix --json"))["follow_ups"]] == [
        "cap-shell-output"
    ]
    run("fix undo cap-shell-output --yes")
    assert settings.read_bytes() == b'{\r\n  "model": "opus"\r\n}'


AFTER = b'{\r\n  "bashOutputMaxChars": 8000,\r\n  "model": "opus"\r\n}'
