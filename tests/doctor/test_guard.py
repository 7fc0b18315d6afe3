import json

from tests.doctor.support import expect, follow
from tests.guard.support import STOP, hook
from tests.support.home import PROGRAM
from tests.support.long_sessions import days_ago
from tests.support.transcripts import Codex


def connected(home):
    home.cli("connect", "claude", "--guard", "--yes")
    return home.path / ".claude/settings.json"


def test_a_budget_that_stops_needs_a_guard(home):
    expect(home, "guard", "skipped")
    home.configure(STOP)
    home.write(".claude/settings.json", "{}")
    follow(home, expect(home, "guard", "warn", "no agent has the guard"))
    expect(home, "guard", "ok")


def test_a_guard_whose_program_has_moved_is_repointed(home):
    before = (path := connected(home)).read_text()
    path.write_text(before.replace(PROGRAM, "/gone/agentctx"))
    expect(home, "guard", "fail", "/gone/agentctx")
    expect(home, "guard", "ok", fix=True)
    assert path.read_text() == before


def test_a_missing_event_and_hooks_that_are_off_are_found(home):
    settings = json.loads((path := connected(home)).read_text()) | {"disableAllHooks": True}
    del settings["hooks"]["SessionEnd"]
    path.write_text(json.dumps(settings))
    follow(home, expect(home, "guard", "warn", "hooks.SessionEnd"))
    expect(home, "guard", "warn", "turned off")


def test_codex_is_doubted_until_it_has_run_the_hook(home):
    home.cli("connect", "codex", "--guard", "--yes")
    assert "trust" in expect(home, "guard", "warn", "has not run")["remedy"]
    hook(home, Codex(at=days_ago(0)))
    expect(home, "guard", "ok")
