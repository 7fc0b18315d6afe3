import json
import os

import pytest

from agentctx.client import daemon_process
from agentctx.core.agents import AGENTS
from agentctx.core.caller import Caller
from tests.support.long_sessions import days_ago
from tests.support.transcripts import Claude

SETTINGS, SKILL = ".claude/settings.json", ".agents/skills/agentctx/SKILL.md"
OWN_LINE = '{"statusLine": {"type": "command", "command": "date"}}'


def files(home):
    """Return all that is in the home, but for agentctx's own folders."""
    found = {str(path.relative_to(home.path)): path for path in home.path.rglob("*")}
    return {
        name: path.is_file() and path.read_bytes()
        for name, path in found.items()
        if not name.startswith((".local", ".cache"))
    }


def is_running(home):
    return daemon_process.pid(str(home.path)) is not None


def test_every_agent_is_set_up_once_and_every_file_is_restored(home):
    caller = Caller(str(home.path), str(home.path), {})
    for agent in AGENTS.values():
        os.makedirs(caller.place(agent.folder), exist_ok=True)
    home.add(Claude(at=days_ago(90)).turn())
    home.write(".gemini/settings.json", '\ufeff{\r\n\t// Zoë\r\n\t"hooks": {}\r\n}')
    home.write(".codex/config.toml", "")
    before = files(home)
    assert "~/.codex/hooks.json" in home.cli("setup", code=2).stdout
    assert home.json("setup", "--dry-run")["daemon"]["needed"]
    assert files(home) == before and not is_running(home)

    result = home.json("setup", "--yes")
    connected = [row["agent"] for row in result["agents"] if row["changed"]]
    assert connected == [key for key, agent in AGENTS.items() if agent.mcp]
    assert result["audit"]["latest"]["audit"]["totals"]["requests"] == 1
    assert {"statusLine", "hooks"} == json.loads((home.path / SETTINGS).read_text()).keys()
    assert '"lean"' in (home.path / ".gemini/settings.json").read_text()
    after, pid = files(home), daemon_process.pid(str(home.path))
    assert SKILL in after and pid

    again = home.cli("setup").stdout
    assert "nothing more to set up" in again and "in 1 session" in again
    assert (files(home), daemon_process.pid(str(home.path))) == (after, pid)

    home.cli("setup", "--undo", "--yes")
    assert files(home) == before and not is_running(home)
    assert not (home.path / ".local/state/agentctx/connections").exists()
    assert "nothing of `agentctx setup`" in home.cli("setup", "--undo").stdout


def test_what_is_the_users_is_left_alone_before_and_after(home):
    home.write(SETTINGS, OWN_LINE)
    broken = home.write(".codex/config.toml", "[oops")
    done = home.cli("setup", "--yes", code=1)
    assert "Your own status line stays" in done.stdout and "No transcripts found" in done.stdout
    assert f"{broken} does not parse" in done.stderr and broken.read_text() == "[oops"

    settings = json.loads((home.path / SETTINGS).read_text())
    assert settings["statusLine"]["command"] == "date" and settings["hooks"]
    home.write(SETTINGS, json.dumps(settings | {"model": "opus"}))
    home.write(SKILL, "Mine now.", "ab")
    assert "stays as it is" in home.cli("setup", "--undo", "--yes").stdout
    assert json.loads((home.path / SETTINGS).read_text()) == json.loads(OWN_LINE) | {
        "model": "opus"
    }
    assert (home.path / SKILL).read_text().endswith("Mine now.")
    assert not (home.path / ".codex/hooks.json").exists()


def test_undo_keeps_what_was_set_up_before(home):
    home.cli("connect", "claude", "--statusline", "--yes")
    for path in (home.path / ".claude.json", home.path / SETTINGS):
        path.write_text(path.read_text().replace("/bin/agentctx", "/old/agentctx"))
    home.start_daemon()
    before = files(home)
    home.cli("setup", "--yes")
    assert b"/old/" not in files(home)[".claude.json"] + files(home)[SETTINGS]
    home.cli("setup", "--undo", "--yes")
    assert files(home) == before and is_running(home)


@pytest.mark.slow
def test_an_undo_without_the_agents_variable_says_what_is_left(home):
    (folder := home.path / "work").mkdir()
    home.cli("setup", "--yes", env=(moved := {"CLAUDE_CONFIG_DIR": str(folder)}))
    assert str(folder / "settings.json") in home.cli("setup", "--undo", "--yes", code=1).stderr
    home.cli("setup", "--undo", "--yes", env=moved)
    assert not list(folder.iterdir())


def test_a_shared_skill_goes_with_the_last_agent_that_reads_it(home):
    for agent in ("codex", "gemini"):
        home.cli("connect", agent, "--skill", "--yes")
    home.cli("disconnect", "codex", "--yes")
    assert SKILL in files(home)
    home.cli("disconnect", "gemini", "--yes")
    assert files(home) == {}


def test_limits_does_not_ask_for_a_status_line_that_is_there(home):
    def remedy():
        return home.run("limits", agent="claude")["missing"][0]["remedy"]

    home.write(SETTINGS, OWN_LINE)
    assert "pass its input on" in remedy()
    home.cli("connect", "claude", "--statusline", "--replace", "--yes")
    assert "is connected" in remedy() and "--statusline" not in remedy()
