import os
from pathlib import Path

import pytest

from agentctx.api.audit import AUDIT
from agentctx.api.context import SYNC
from agentctx.api.fix import APPLY_FIX, FIXES
from agentctx.core import caller
from agentctx.core.errors import UsageError
from agentctx.operations import demo
from agentctx.operations.base import unwatched
from tests.support.transcripts import Claude
from tests.tui.driving import session


def test_sessions_are_paged_ordered_and_found_and_add_up_to_the_audit(home):
    main = session("costly", hours_ago=9).turn().turn()
    home.add(main, main.subagent("helper").prompt().turn(), Claude("old").prompt().turn())
    home.add(session("cheap", "/work/50%", 5).turn(), session("new", hours_ago=1).turn().turn())

    def listed(**params):
        result = home.run("list_sessions", everywhere=True, **params)
        return [each["id"] for each in result["sessions"]], result["total"]

    assert listed() == (["new", "cheap", "costly"], 3)
    assert listed(order="cost") == (["costly", "new", "cheap"], 3)
    assert listed(days=0, offset=2, limit=5) == (["costly", "old"], 4)
    assert listed(offset=9) == ([], 3)
    assert listed(containing="%") == (["cheap"], 1)
    rows = home.run("list_sessions", everywhere=True)["sessions"]
    totals = home.audit(days=30)["totals"]
    assert sum(row["requests"] for row in rows) == totals["requests"] == 6
    assert sum(row["cost_usd"] for row in rows) == pytest.approx(totals["cost_usd"])
    with pytest.raises(UsageError, match="ordered by latest"):
        listed(order="1; DROP TABLE thread")


def test_the_change_stamp_changes_with_sessions_notes_and_commits(home, project):
    project.init()
    growing = session("s1", project.root).turn()
    changes = [
        lambda: home.add(growing),
        lambda: home.add(growing.turn()),
        lambda: project.run("decide", text="Boil once"),
        lambda: project.commit({"new.py": ""}),
    ]
    marks = {project.run("change_stamp")["mark"]}
    for change in changes:
        change()
        marks.add(project.run("change_stamp")["mark"])
    assert len(marks) == 1 + len(changes)


def test_past_digests_come_with_their_text_and_deliveries(home):
    assert home.run("past_digests") == {"digests": []}
    home.configure("[notify]\ndesktop = false\ncommand = 'false'\n")
    home.add(session("s1").turn())
    home.run("digest", send=True)
    (saved,) = home.run("past_digests")["digests"]
    assert "Token digest" in saved["text"] and saved["deliveries"]["command"]


@pytest.mark.slow
def test_the_demo_changes_its_own_home_and_nothing_of_the_users(home, monkeypatch):
    home.add(session("mine").turn())
    home.write(".gitconfig", f"[core]\nhooksPath = {home.path}/hooks\n[commit]\ngpgsign = true\n")
    monkeypatch.setenv("AGENTCTX_AUDIT_DB", str(home.path / "mine.db"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.path / ".claude"))
    before = set(home.path.rglob("*"))
    with demo.staged(caller.current()) as stage:

        def run(op, **params):
            return stage.perform(op, op.params(**params), unwatched)

        assert run(AUDIT, everywhere=True)["totals"] == home.json("audit", "--demo")["totals"]
        offered = [each["id"] for each in run(FIXES)["fixes"]]
        assert "readers" in offered
        for id in offered:
            assert run(APPLY_FIX, id=id)["path"].startswith("/demo/")
        assert len(run(FIXES)["follow_ups"]) == len(offered)
        with pytest.raises(UsageError, match="not in the demo"):
            run(SYNC, repo=str(home.path))
        folder = Path(stage._home)
    assert set(home.path.rglob("*")) == before
    assert not folder.exists() and "GIT_CONFIG_GLOBAL" not in os.environ


def test_without_a_terminal_it_says_so(home):
    assert "needs a terminal" in home.cli("ui", code=2).stderr


def test_a_missing_extra_names_the_command_that_adds_it(home):
    home.write("absent/textual.py", "raise ImportError")
    said = home.cli("ui", env={"PYTHONPATH": str(home.path / "absent")}, code=1).stderr
    assert "install" in said and "[ui]" in said
