import json
import os
from datetime import UTC, datetime
from functools import partial

import pytest

from agentctx.client import daemon_process
from agentctx.core import caller, clock, locks
from agentctx.core.folders import user_folders
from agentctx.statusline import kept
from agentctx.store import alerts
from agentctx.views.statusline import line
from tests.support.home import until
from tests.support.transcripts import Claude

SAID = {
    "session_id": "s1",
    "cost": {"total_cost_usd": 0.25},
    "context_window": {
        "used_percentage": 3,
        "current_usage": {"input_tokens": 100, "cache_read_input_tokens": 12_000},
    },
}
BARE = "session $0.25 | context 12.1k (3%)\n"


def show(home, said=SAID, **options):
    done = home.cli("statusline", input=json.dumps(said), **options)
    return done.stdout + done.stderr


def test_the_session_includes_subagents_and_the_day_includes_other_sessions(home, monkeypatch):
    ours = Claude(at="2026-03-01T09:00:00+00:00").reply(input=100_000, output=0)
    ours.wait(days=1).reply(input=100_000, output=0)
    other = Claude("s2").reply(input=50_000, output=0)
    home.add(ours, ours.subagent("a").reply(input=100_000, output=0), other)
    noon = int(datetime.fromisoformat("2026-03-02T12:00:00+00:00").timestamp() * 1000)
    monkeypatch.setattr(clock, "now", lambda: noon)
    known = home.run("statusline", session="s1")
    assert line(SAID, known, 0) == "session $0.90 | today $0.75 | context 12.1k (3%)"


def test_the_daemon_gives_the_same_line_and_the_command_loads_no_library(home):
    home.add(session := Claude().reply(input=100_000, output=0))
    said = SAID | {"transcript_path": str(home.path / session.name)}
    alone = show(home, said)
    assert alone == "session $0.30 | today $0.00 | context 12.1k (3%)\n"
    home.start_daemon()
    until(lambda: daemon_process.inquire(caller.current()))
    assert show(home, said) == alone
    home.add(session.reply(input=100_000, output=0))
    traced = show(home, said, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert traced.startswith("session $0.60 ")
    loaded = {row.rpartition("|")[2].strip() for row in traced.splitlines()}
    assert not loaded & {"sqlite3", "msgspec", "rich", "typer", "platformdirs", "dataclasses"}


def elsewhere_today(home):
    home.add(Claude("s3", at=datetime.now(UTC).isoformat()).reply(input=100_000, output=0))


CHANGES = {
    "a reply": (lambda home, ours: home.add(ours.reply(input=100_000, output=0)), "session $0.60"),
    "a subagent": (
        lambda home, ours: home.add(ours.subagent("a").reply(input=100_000, output=0)),
        "session $0.60",
    ),
    "a session": (lambda home, _: elsewhere_today(home), "today $0.30"),
    "settings": (lambda home, _: home.configure("not toml ["), BARE),
    "the store": (lambda home, _: home.sql("UPDATE rollup SET cost = 2 * cost"), "session $0.60"),
}


def keep_figures(home):
    """Draw the line until its figures are kept, for which no folder may have just changed."""
    for _ in range(2):  # The first call makes folders.
        for path in [home.path, *home.path.rglob("*")]:
            os.utime(path, (1e9, 1e9))
        assert show(home).startswith("session $0.30 | today $0.00 ")
    path = kept.path(str(home.path))
    assert os.path.exists(path)
    return path


@pytest.mark.parametrize("change", CHANGES)
def test_kept_figures_give_way_to_any_change(home, change):
    home.add(ours := Claude().reply(input=100_000, output=0))
    keep_figures(home)
    make, expected = CHANGES[change]
    make(home, ours)
    assert expected in show(home)


def test_a_line_that_is_only_drawn_again_loads_next_to_nothing(home):
    home.add(Claude().reply(input=100_000, output=0))
    path = keep_figures(home)
    traced = partial(show, home, env={"PYTHONPROFILEIMPORTTIME": "1"})
    until(lambda: " agentctx.core.agents\n" not in traced())  # The variable makes another occasion.
    assert traced().startswith("session $0.30 | today $0.00 ")
    home.cli("forget", "--session", "s1", "--yes")
    assert not os.path.exists(path)


def test_broken_settings_show_no_error(home):
    home.configure("not toml [")
    assert show(home) == BARE


def test_a_store_that_is_held_does_not_hold_the_line(home):
    home.add(Claude().reply(input=1))
    store = home.sql("PRAGMA database_list")[0][2] if home.totals() else None
    home.add(Claude("s2").reply(input=1))
    with locks.opened(f"{store}.lock") as lock:
        assert lock.acquire()
        assert show(home, SAID | {"session_id": "s2"}) == BARE


@pytest.mark.parametrize("text", ["", "[1]", '{"session_id": 3, "cost": {"total_cost_usd": NaN}}'])
def test_input_of_any_shape_gives_a_line(home, text):
    done = home.cli("statusline", input=text)
    assert (done.stdout, done.stderr) == ("today $0.00\n", "")


@pytest.mark.parametrize(
    ("expiry", "start"), [(1270, "cache 4m (until "), (1030, "cache <1m"), (999, "cache cold")]
)
def test_the_time_left_on_the_cache(expiry, start):
    assert line({"prompt_cache": {"warm": True, "expires_at": expiry}}, {}, 1000).startswith(start)


def test_an_alert_stays_text_on_one_line():
    assert line({}, {"alert": "a\n\x1b[2J[b]"}, 0) == "! a \ufffd[2J[b]"


def test_a_sessions_alert_is_on_its_line_alone(home):
    now = clock.now()
    alert = alerts.Alert("budget", "today", now, now + clock.DAY, "Over budget", "", "s1")
    home.add(Claude().reply(input=1))
    with alerts.changing(user_folders()) as state:
        state.raised.append(alerts.Raised(alert, now))
    assert show(home).endswith(" | ! Over budget\n")
    assert "!" not in show(home, SAID | {"session_id": "s2"})
