from datetime import UTC, datetime, timedelta
from threading import Event

import pytest

from agentctx.cli import dispatch
from agentctx.core import caller, clock
from agentctx.operations import demo
from agentctx.store import alerts
from tests.subscription import support as subscription
from tests.support.transcripts import Codex
from tests.tui.driving import opened, piloted, session

NASTY = "[/x][red]\x1b]0;t\x07"


@piloted
async def test_it_opens_on_the_audit_and_follows_new_sessions(home):
    async with opened(everywhere=True) as user:
        await user.sees("No transcripts found", "agentctx ui --demo", "~/.claude/projects")
        home.add(session("s1").read("lid.py").turn())
        await user.sees("in 1 session: 2 requests", "File reads")


@piloted
async def test_a_fix_is_shown_before_it_is_applied_and_can_be_undone(home, project):
    for n in range(6):
        home.add(session(f"s{n}", project.root, n + 2).shell("make", size=25_000).turn().turn())
    settings = project.root / ".claude/settings.local.json"
    async with opened(repo=str(project.root)) as user:
        await user.press("4")
        await user.sees("on offer Cap Claude Code's shell output")
        await user.press("a")
        await user.sees("Apply: Cap Claude Code's shell output", "bashOutputMaxChars")
        await user.press("n")
        assert not settings.exists()
        await user.press("a")
        await user.sees("Make this change?")
        await user.press("y")
        await user.sees("applied Cap Claude Code's shell output")
        assert "bashOutputMaxChars" in settings.read_text()
        await user.press("u")
        await user.sees("Undo: Cap Claude Code's shell output")
        await user.press("y")
        await user.sees("on offer Cap Claude Code's shell output")
        assert not settings.exists()


@piloted
async def test_text_from_transcripts_stays_text(home):
    named = session("s1", f"/w/{NASTY}").add("ai-title", aiTitle=NASTY)
    home.add(named.shell(f"'{NASTY}'", failed=True).read(NASTY).turn())
    async with opened(everywhere=True, size=(140, 40)) as user:
        await user.sees("Where it went", "[/x][red]")
        for keys, landmark in (["2"], "Last active"), (["enter"], "Main thread"):
            await user.press(*keys)
            await user.sees(landmark, "[/x][red]\ufffd]0;t")
            assert "\x1b" not in user.text
        user.app.say(NASTY)
        await user.is_told("[/x][red]\ufffd")


@pytest.mark.slow
@pytest.mark.parametrize("daemon", [False, True])
@piloted
async def test_a_refresh_keeps_the_cursor_the_scroll_and_open_lines(home, daemon):
    home.add(*(session(f"s{n:03}", hours_ago=n + 2).read("lid.py").turn() for n in range(230)))
    if daemon:
        home.start_daemon()
    async with opened(everywhere=True) as user:
        await user.press("2")
        await user.sees("230 sessions")
        rows = user.app.pane.rows
        await user.until(lambda: rows.max_scroll_y >= 150)
        rows.scroll_to(y=150, animate=False, immediate=True)  # As the wheel does: the cursor stays.
        await user.until(lambda: len(rows.rows) == 230)
        assert (rows.scroll_y, rows.cursor) == (150, 0)
        await user.press("end")
        await user.sees("s229")
        await user.press("up")
        before = user.text.split("\n")[4:-1]
        home.add(session("new", hours_ago=1).read("lid.py").turn())
        await user.sees("231 sessions")
        assert [line[:70] for line in user.text.split("\n")[4:-1]] == [b[:70] for b in before]
        assert rows.key == ("claude", "s228")

        await user.press("3")
        await user.sees("in 231 sessions")
        tree = user.app.pane.causes
        while tree.cursor_node.data != ("File reads",):
            await user.press("down")
        await user.press("right", "down")
        await user.sees("lid.py")
        at, line = tree.cursor_node.data, tree.cursor_line
        home.add(session("big", hours_ago=1).shell("make", size=3_000_000).turn())
        await user.sees("in 232 sessions", "lid.py")
        assert tree.cursor_node.data == at and tree.cursor_line > line


@pytest.mark.slow
@piloted
async def test_only_the_change_stamp_runs_while_nothing_changes(home):
    home.add(session("s1").turn())
    asked = []

    def perform(op, *rest):
        asked.append(op.name)
        return dispatch.perform_quietly(op, *rest)

    async with opened(perform, everywhere=True) as user:
        await user.until(lambda: asked.count("change_stamp") > 1 and not user.app.loader.running)
        asked.clear()
        await user.until(lambda: len(asked) > 1)
        assert set(asked) == {"change_stamp"}


@pytest.mark.slow
@piloted
async def test_a_long_read_shows_progress_and_keys_still_work(home):
    go_on = Event()

    def perform(op, params, progress):
        progress(1, 4)
        go_on.wait(60)
        return dispatch.perform_quietly(op, params, progress)

    async with opened(perform) as user:
        await user.sees("Reading transcripts", "25%")
        await user.press("question_mark")
        await user.sees("Keys", "a applies")
        await user.press("escape")
        go_on.set()
        await user.sees("No transcripts found")


@pytest.mark.slow
@piloted
async def test_broken_settings_are_a_message_until_they_are_mended(home):
    home.add(session("s1").turn())
    home.configure("[[[")
    async with opened(everywhere=True) as user:
        await user.sees("Ctrl+R tries again", "not live")
        home.configure("")
        await user.sees("in 1 session")


@pytest.mark.slow
@piloted
async def test_outside_a_repository_each_pane_says_what_to_do(home):
    home.add(session("s1").turn(), session("s2", hours_ago=24 * 40).turn())
    remedies = dict.fromkeys("1234", "Press p") | dict.fromkeys("567", "--repo PATH")
    async with opened() as user:
        for key, remedy in (remedies | {"8": "Press n", "9": "daemon install"}).items():
            await user.press(key)
            await user.sees(remedy)
        await user.press("s")
        await user.is_told("agentctx init")
        await user.press("1", "p")
        await user.sees("in 1 session")
        await user.press("d")
        await user.sees("last 90 days", "in 2 sessions")
        await user.press("g", "g")
        await user.sees("codex", "No sessions")


@pytest.mark.slow
@piloted
async def test_a_repository_is_set_up_and_its_notes_are_reviewed(home, project):
    for n in range(3):
        mending = session(f"s{n}", project.root, n + 2).shell("pytest", failed=True)
        home.add(mending.shell("uv run pytest").turn())
    async with opened(repo=str(project.root)) as user:
        await user.press("6", "x", *["down"] * 5, "enter")
        await user.sees("Set this repository up", "Make this change?")
        await user.press("y")
        await user.sees("pending L-", "worked: uv run pytest")
        project.run("decide", text="Boil [b]once", by_agent=True)
        await user.sees("pending DECISION-001 Boil [b]once")
        await user.press("home", "r", "y")
        await user.sees("rejected DECISION-001")
        await user.press("a", "y")
        await user.sees("accepted GOTCHA-001")
        assert "uv run pytest" in project.text("GOTCHAS.md")

        await user.press("7", "n")
        await user.types("lid")
        await user.sees("Enter shows its brief")
        await user.press("enter")
        await user.sees("kettle/lid.py")
        await user.press("escape")
        project.commit({"kettle/spout.py": "def pour():\n    pass\n"})
        await user.press("s")
        await user.until(lambda: "pour" in project.text("SYMBOLS.md"))


@pytest.mark.slow
@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
@piloted
async def test_every_pane_has_something_to_show_in_the_demo(size):
    tour = [
        ("1", "DEMO", "What to change"),
        ("w", "Sessions by reads"),
        ("right", "shop/models.py"),
        ("2", "29 sessions, by latest"),
        ("o", "by cost"),
        ("enter", "Main thread", "█", "Delta"),
        ("w", "Tokens x requests"),
        ("l", "Where it went"),
        ("escape escape slash c o d e x enter", "matching codex"),
        ("3", "Totals are measured"),
        ("4", "on offer", "finding"),
        ("5", "Staleness 0/10"),
        ("6", "pending DECISION-002"),
        ("7", "gift cards"),
        ("8", "Token digest for the week"),
        ("right_square_bracket", "No alerts"),
        ("x end enter", "/demo/.claude/projects"),
        ("escape x down down down down down down enter", "Uncached"),
    ]
    with demo.staged(caller.current()) as stage:
        async with opened(stage.perform, size, demo=True, everywhere=True) as user:
            for keys, *expected in tour:
                await user.press(*keys.split())
                await user.sees(*expected)


@pytest.mark.slow
@piloted
async def test_the_limits_lead_to_the_session_that_took_most(home):
    busy = Codex("busy", at=(datetime.now(UTC) - timedelta(hours=1)).isoformat())
    home.add(subscription.work(busy, range(1, 21), resets_at=clock.now() // 1000 + 3 * 3600))
    async with opened() as user:
        await user.press("m")
        await user.sees("Codex 5-hour 20%", "What took 20%", "A point is about $0.25")
        await user.press("enter")
        await user.sees("Main thread: 20 requests")


@pytest.mark.slow
@piloted
async def test_a_new_alert_appears_and_leads_to_its_session(home):
    home.add(session("s1").read("lid.py").turn())
    async with opened() as user:
        await user.press("9")
        await user.sees("No alerts")
        now = clock.now()
        alert = alerts.Alert("loop", "e", now, now + clock.DAY, "[b]make fails", "Step in.", "s1")
        with alerts.changing(home.folders) as state:
            state.raised.append(alerts.Raised(alert, now, held="muted"))
        await user.sees("loop [b]make fails", "not announced: muted")
        await user.press("enter")
        await user.sees("Main thread: 2 requests", "read lid.py")
        await user.press("escape")
        await user.sees("not announced")


@piloted
async def test_units_of_work_lead_to_a_prompts_words_and_its_session(home):
    home.add(session("s1").read("a.py").turn(), session("s2").turn())
    async with opened(everywhere=True) as user:
        await user.press("2", "u")
        await user.sees("A prompt has the requests", "1 s1 2", "1 s2 1")
        await user.press("w")
        await user.sees("Prompt s1#1", "Fix the lid.")
        await user.press("escape", "enter")
        await user.sees("Main thread: 2 requests")
        await user.press("u", "left")
        await user.sees("one session", "Read 1 1")
        await user.press("2", "u", "left")
        await user.sees("In no pull request")
