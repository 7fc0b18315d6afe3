import os
import pty
import subprocess
from contextlib import suppress

import pytest
from rich.cells import cell_len

from agentctx.core import clock
from agentctx.demo import story
from tests.support.home import PROGRAM
from tests.support.transcripts import Claude, mixed_history

EVERYTHING = ["--all", "--days", "0"]
HOSTILE = "\x1b]0;owned\x07[bold]日本語" + "long" * 40
TOTALS = "requests input cache_read cache_write cache_write_1h output cost_usd unpriced_requests"


def test_with_no_transcripts_it_says_where_it_looked_and_suggests_the_demo(home):
    text = home.cli("audit").stdout
    assert all(part in text for part in ("  ~/.claude/projects", "opencode.db", "--demo"))
    assert list(home.json("usage")["totals"].items()) == [(name, 0) for name in TOTALS.split()]
    assert home.json("audit")["ledger"] == []
    assert home.json("whatif")["actual_usd"] == 0


def test_the_demo_is_labelled_and_leaves_nothing_behind(home):
    home.add(Claude().turn())
    before = set(home.path.rglob("*"))
    env = {"TMPDIR": str(home.path), "AGENTCTX_AUDIT_DB": "mine.db"}
    text = home.cli("audit", "--demo", env=env).stdout
    assert text.startswith("DEMO")
    assert "agentctx fix apply" in "\n".join(text.splitlines()[:24])
    assert text.splitlines()[-1].strip() == "agentctx fix apply plan --all"
    usage = home.json("usage", "--demo", env=env)
    assert (usage["demo"], len(usage["rows"]) > 10) == (True, True)
    assert set(home.path.rglob("*")) == before


@pytest.mark.parametrize(
    "command",
    [
        *(["usage", "--by", by] for by in ("day", "model", "project", "branch", "session")),
        ["audit", *EVERYTHING],
        ["audit", "--session", "last"],
        ["audit", *EVERYTHING, "--compare", "main", HOSTILE],
        *(["audit", *EVERYTHING, "--layer", name] for name in ("cache", "retries", "orientation")),
        ["whatif", *EVERYTHING, "--drop-mcp", HOSTILE],
    ],
    ids=lambda command: " ".join(command)[:40],
)
def test_output_fits_80_columns_and_cannot_drive_the_terminal(home, command):
    session = Claude(HOSTILE[:40], f"/{HOSTILE}", "2026-05-01T00:00Z", HOSTILE, HOSTILE)
    session.read(HOSTILE, size=90_000).shell(HOSTILE, failed=True).turn(cached=False)
    home.add(*mixed_history(), session.reply(read=9 * 10**7))
    text = home.cli(*command, env={"COLUMNS": "80"}).stdout
    assert text.strip()
    assert max(map(cell_len, text.splitlines())) <= 80
    assert not {"\x1b", "\x07"} & set(text)


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        (["usage", "--by", "colour"], "week"),
        (["usage", "--since", "03/02/2026"], "YYYY-MM-DD"),
        (["usage", "--since", "2026-03-02", "--until", "2026-03-01"], "Swap"),
        (["audit", "--days", "-1"], "--days"),
        (["audit", "--all", "--repo", "."], "contradict"),
        (["audit", "--session", "nope"], "usage --by session"),
        (["audit", "--session", "s1", "--layer", "cache"], "only one"),
        (["audit", "--compare", "2026-03-02", "."], "two of a kind"),
        (["audit", "--compare", "./nowhere", "."], "not a folder"),
        (["whatif", "--model", "sonnet"], "full id"),
    ],
)
def test_wrong_usage_exits_with_2_and_a_remedy(home, command, hint):
    done = home.cli(*command, "--json", code=2)
    assert (done.stdout, hint in done.stderr) == ("", True)


def test_an_empty_audit_says_which_flags_would_find_something(home):
    home.add(Claude().turn())
    assert "`--all --days 0` would cover 1 session" in home.cli("audit", "--days", "30").stdout


def test_a_long_first_ingest_shows_a_progress_bar_on_a_terminal(home):
    story.write(home.path, clock.now())
    home.add(Claude().read("big", size=9 << 20))
    ours, theirs = pty.openpty()
    env = home.env | {"TERM": "xterm"}
    with subprocess.Popen([PROGRAM, "usage"], env=env, stdout=subprocess.DEVNULL, stderr=theirs):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while data := terminal.read(4096):
                shown += data
    assert b"Reading transcripts" in shown
