"""Keys that come early, the mouse, and the menu."""

from threading import Event

import pytest

from agentctx.cli import dispatch
from agentctx.tui.actions import ACTIONS
from tests.tui.driving import opened, piloted, session

pytestmark = pytest.mark.slow


def held_up(slow):
    go_on = Event()

    def perform(op, *rest):
        assert op.name != slow or go_on.wait(60)
        return dispatch.perform_quietly(op, *rest)

    return perform, go_on


@piloted
async def test_keys_typed_while_a_pane_loads_take_effect_afterwards(home):
    home.add(*(session(f"s{n}", hours_ago=n + 2).read(f"file{n}.py").turn() for n in range(4)))
    perform, go_on = held_up("list_sessions")
    async with opened(perform, everywhere=True) as user:
        await user.press("2", "end", "up", "enter")
        await user.sees("Loading")
        go_on.set()
        await user.sees("Main thread", "read file2.py")


@piloted
async def test_a_change_cannot_be_agreed_to_before_it_is_shown(home, project):
    project.run("init")
    project.run("decide", text="Boil once", by_agent=True)
    perform, go_on = held_up("decisions")
    async with opened(perform, repo=str(project.root)) as user:
        await user.press("6", "r", "y", "a")
        go_on.set()
        await user.sees("Approve this decision", "Make this change?")
        await user.press("n")
        await user.sees("pending DECISION-001")


@piloted
async def test_the_mouse_reaches_tabs_rows_the_ledger_and_the_bottom_line(home):
    home.add(*(session(f"s{n}", hours_ago=n + 2).read(f"file{n}.py").turn() for n in range(3)))
    async with opened(everywhere=True) as user:

        async def click(text, times=1):
            await user.sees(text)
            y, line = next((y, s) for y, s in enumerate(user.text.split("\n")) if text in s)
            await user.pilot.click(offset=(line.index(text), y), times=times)

        await click("Sessions")
        await click("s1")
        await user.pilot.click(offset=(5, 20), times=2)  # Below the last row.
        assert user.app.pane.rows.key == ("claude", "s1")
        await click("s2", times=2)
        await user.sees("read file2.py", "one session")
        await click("Ledger")
        await user.sees("Totals are measured")
        await click("File reads")
        await user.sees("file0.py")
        await click("Actions")
        await click("Show where transcripts")
        await user.sees("Place")


@piloted
async def test_the_menu_records_mines_mutes_and_makes_a_digest(home, project):
    project.run("init")
    project.commit({"a.py": "a = 1\n"}, "Use SQLite instead of flat files, because they tore")
    home.configure("[notify]\ndesktop = false")
    home.add(session("s1", project.root).turn())
    async with opened(repo=str(project.root), everywhere=True) as user:

        async def choose(entry, said, *keys):
            await user.press("x", *["down"] * list(ACTIONS).index(entry), "enter", *keys)
            await user.is_told(said)

        await user.press("6")
        await choose("decide", "DECISION-001 was added", *"Boil", "enter")
        await choose("gotcha", "GOTCHA-001 was added", *"Hot", "enter")
        await choose("mine", "Added 1 decision")
        await user.sees("DECISION-001 Boil", "GOTCHA-001 Hot", "pending DECISION-002 Use SQLite")
        assert "all projects" not in user.text
        await choose("mute", "muted for an hour")
        await user.press("9")
        await user.sees("Alerts are muted")
        await choose("unmute", "Nothing is muted")
        assert not home.run("alerts")["mutes"]
        await choose("digest", "The digest was saved", "y")
        assert len(home.run("past_digests")["digests"]) == 1
