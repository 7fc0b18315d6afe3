import json

import pytest

from tests.support.home import PROGRAM

SETTINGS = ".claude/settings.json"
OURS = {"type": "command", "command": f"{PROGRAM} statusline 2>/dev/null || true"}
THEIRS = {"type": "command", "command": "date; agentctx statusline", "padding": 2}


def connect(home, *more, **options):
    return home.cli("connect", "claude", "--yes", *more, **options)


def disconnect(home):
    home.cli("disconnect", "claude", "--yes")


@pytest.mark.parametrize("order", [("--hooks", "--statusline"), ("--statusline", "--hooks")])
def test_the_hook_and_the_status_line_leave_no_trace_in_either_order(home, order):
    for flag in order:
        connect(home, flag)
    assert json.loads((home.path / SETTINGS).read_text())["statusLine"] == OURS
    assert "statusline: already connected" in connect(home, "--statusline").stdout
    disconnect(home)
    assert not (home.path / ".claude").exists()


def test_an_existing_status_line_is_replaced_only_when_asked_and_restored_exactly(home):
    original = json.dumps({"statusLine": THEIRS}, indent="\t").encode()
    path = home.write(SETTINGS, original)
    assert "--replace" in connect(home, "--statusline", code=1).stderr
    assert path.read_bytes() == original
    connect(home, "--statusline", "--replace")
    assert json.loads(path.read_text()) == {"statusLine": THEIRS | OURS}
    disconnect(home)
    assert path.read_bytes() == original


@pytest.mark.parametrize("before", [{}, {"statusLine": THEIRS}])
def test_disconnect_restores_it_after_other_settings_have_changed(home, before):
    path = home.write(SETTINGS, json.dumps(before))
    connect(home, "--statusline", "--replace")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"model": "m"}))
    disconnect(home)
    assert json.loads(path.read_text()) == before | {"model": "m"}


def test_a_status_line_set_after_ours_is_the_one_that_stays(home):
    connect(home, "--statusline")
    path = home.write(SETTINGS, later := json.dumps({"statusLine": THEIRS}))
    disconnect(home)
    assert path.read_text() == later
    connect(home, "--statusline", "--replace")
    disconnect(home)
    assert path.read_text() == later


def test_flags_that_make_no_sense_are_refused(home):
    assert "only for Claude Code" in home.cli("connect", "codex", "--statusline", code=2).stderr
    assert "Add --statusline" in connect(home, "--replace", code=2).stderr


def test_disconnect_says_that_it_leaves_a_status_line_of_ours_that_was_edited(home):
    edited = json.dumps({"statusLine": OURS | {"command": f"{PROGRAM} statusline | cut -c1-40"}})
    path = home.write(SETTINGS, edited)
    assert "still calls agentctx" in home.cli("disconnect", "claude", "--yes").stderr
    assert path.read_text() == edited
    path.write_text(json.dumps({"statusLine": OURS}))
    assert not home.cli("disconnect", "claude", "--yes").stderr
