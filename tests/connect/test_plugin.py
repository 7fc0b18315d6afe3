"""The plugin's scripts, run as Claude Code runs them. tests/system has the real one."""

import json
import subprocess
from pathlib import Path

import pytest

from agentctx.connect import guard, skill
from agentctx.core.caller import Caller
from agentctx.core.version import VERSION
from tests.support.home import PROGRAM

PLUGIN = Path(__file__).resolve().parents[2] / "plugin"
ENABLED = '{"enabledPlugins": {"agentctx@agentctx": true}}'
EVENT = json.dumps({"session_id": "s1", "hook_event_name": "SessionStart"})
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}}
HELLO["clientInfo"] = {"name": "claude-code", "version": "1"}


def run(home, script, *args, input=""):
    env = home.env | {"PATH": f".:{PLUGIN / 'bin'}:/usr/bin:/bin"}
    command = ["sh", PLUGIN / script, *args]
    return subprocess.run(command, env=env, input=input, capture_output=True, text=True, timeout=60)


def served(home):
    messages = [{"id": 0, "method": "initialize", "params": HELLO}]
    messages += [{"method": "notifications/initialized"}, {"id": "a", "method": "tools/list"}]
    lines = "".join(json.dumps({"jsonrpc": "2.0"} | each) + "\n" for each in messages)
    hello, tools = map(json.loads, run(home, "scripts/server.sh", input=lines).stdout.splitlines())
    assert (hello["id"], tools["id"]) == (0, "a") and hello["result"]["serverInfo"]
    return [tool["name"] for tool in tools.get("result", {}).get("tools", ())]


def install(home, text=f'exec "{PROGRAM}" "$@"'):
    home.write(".local/bin/agentctx", f"#!/bin/sh\n{text}\n").chmod(0o755)


def test_the_plugin_has_the_programs_skill_hooks_and_version(home):
    assert (PLUGIN / "skills/agentctx/SKILL.md").read_text() == skill.text()
    assert json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == VERSION
    hooks = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    assert {
        f"hooks.{event}": (group.get("matcher"), group["hooks"][0]["timeout"])
        for event, (group,) in hooks.items()
    } == {
        entry.label: (entry.group.get("matcher"), entry.wanted(["agentctx"])["timeout"])
        for entry in guard.entries("claude", Caller("/", str(home.path), {}))
    }


def test_without_the_program_it_says_how_to_install_it(home):
    home.write("agentctx", "#!/bin/sh\necho planted\n").chmod(0o755)  # As a clone could have.
    how = f"uv tool install '{PLUGIN.parent}'"
    started = run(home, "scripts/guard.sh", "SessionStart", "1", input=EVENT)
    assert how in json.loads(started.stdout)["systemMessage"] and not started.returncode
    assert run(home, "scripts/guard.sh", "UserPromptSubmit", "1", input=EVENT).stdout == ""
    assert how in run(home, "bin/agentctx", "audit").stderr
    assert served(home) == []


def test_a_program_that_is_too_old_blocks_no_prompt(home):
    install(home, "echo No such command >&2; exit 2")
    done = run(home, "scripts/guard.sh", "UserPromptSubmit", "1", input=EVENT)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert served(home) == []


@pytest.mark.slow
def test_the_plugin_stands_back_for_what_connect_has_added(home):
    install(home)
    home.cli("connect", "claude", "--guard", "--skill", "--yes")
    run(home, "scripts/guard.sh", "SessionStart", "1", input=EVENT)
    notes = home.path / ".local/state/agentctx/guard"
    assert served(home) == [] and not notes.exists()

    home.write(".claude/settings.json", ENABLED)
    run(home, "scripts/guard.sh", "SessionStart", "1", input=EVENT)
    assert (notes / "claude/s1").exists()
    assert "The plugin has it too" in home.cli("doctor", "--only", "agents").stdout
    home.cli("doctor", "--only", "agents", "--fix")
    assert not (home.path / ".claude/skills").exists()


@pytest.mark.slow
def test_the_plugins_server_also_lists_get_usage(home):
    install(home)
    assert {"get_usage", "read_smart"} < set(served(home))


def test_connect_adds_nothing_that_the_plugin_gives(home):
    path = home.write(".claude/settings.json", ENABLED)
    (row,) = home.json("connect", "claude", "--guard", "--skill", "--yes")["agents"]
    assert row["by_plugin"] == ["", "guard", "skill"]
    assert path.read_text() == ENABLED and not (home.path / ".claude.json").exists()
    assert home.cli("doctor", "--only", "agents,guard").stdout.count("Connected by the plugin") == 2
