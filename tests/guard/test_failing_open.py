"""The real command, in a real shell. Whatever is broken or slow, the agent carries on."""

import json
import os

import pytest

from agentctx.core import locks
from tests.guard.support import STOP, event, large, through_shell
from tests.support.home import PROGRAM, until
from tests.support.long_sessions import days_ago


@pytest.fixture
def refused(home):
    """A prompt that a working guard refuses."""
    home.configure(f"{STOP}session_usd = 0.1\n")
    home.cli("connect", "claude", "--guard", "--yes")
    return event(home, large(at=days_ago(1)))


def test_the_answer_is_the_same_with_the_daemon_and_without(home, refused):
    alone = until(lambda: through_shell(home, refused))  # On a busy machine it may give up.
    assert json.loads(alone)["decision"] == "block"
    home.start_daemon()
    assert until(lambda: through_shell(home, refused)) == alone


def test_a_budget_in_utf_16_settings_ends_a_subagent(home, refused):
    home.configure(home.folders.settings.read_text().encode("utf-16"))
    step = refused | {"hook_event_name": "PreToolUse", "agent_id": "a1"}
    assert json.loads(until(lambda: through_shell(home, step)))["continue"] is False


@pytest.mark.parametrize("broken", ["settings", "store", "program"])
def test_a_broken_agentctx_refuses_nothing(home, refused, broken):
    if broken == "program":
        path = home.path / ".claude/settings.json"
        path.write_text(path.read_text().replace(PROGRAM, "/gone/agentctx"))
    else:
        home.write(getattr(home.folders, broken), b"stop = = " * 200)
    assert through_shell(home, refused) == ""


def test_a_guard_that_must_wait_gives_up(home, refused):
    home.store.parent.mkdir(parents=True, exist_ok=True)
    with locks.opened(f"{home.store}.lock") as lock:
        assert lock.acquire()
        assert through_shell(home, refused) == ""


@pytest.mark.parametrize(
    "given",
    [
        "",
        "[]",
        '{"session_id": "../s1", "hook_event_name": "SessionEnd"}',
        '{"session_id": "s1", "hook_event_name": "Unheard"}',
        '{"session_id": "s1", "hook_event_name": "UserPromptSubmit", "transcript_path": "."}',
    ],
)
def test_an_event_that_makes_no_sense_gets_no_answer(home, given):
    done = home.cli("hook", "guard", "claude", "settings.toml", input=given)
    assert done.stdout + done.stderr == ""
    assert not (home.path / ".local/state/agentctx/guard/s1").exists()


def test_wrong_arguments_do_not_exit_with_the_code_that_blocks(home):
    assert home.cli("hook", "guard", "--unheard", input="{}").stderr == ""


def test_a_prompt_with_nothing_to_say_loads_no_store(home):
    given = json.dumps(event(home, large(at=days_ago(-1))))
    timed = {"PYTHONPROFILEIMPORTTIME": "1"}
    done = home.cli("hook", "guard", "claude", os.devnull, input=given, env=timed)
    assert "agentctx.guard.tail" in done.stderr
    assert not any(name in done.stderr for name in ("sqlite3", "msgspec", "agentctx.operations"))
    home.cli("hook", "guard", "claude", os.devnull, input=given)
    done = home.cli("hook", "guard", "claude", os.devnull, input=given, env=timed)
    assert "agentctx.guard.tail" in done.stderr
    assert not any(name in done.stderr for name in (" typing\n", "agentctx.core.agents"))
