import json

import pytest

from agentctx.connect import agents
from agentctx.connect.registration import Registration
from agentctx.core import caller
from agentctx.core.agents import AGENTS
from tests.doctor.support import examine, expect, follow
from tests.support.home import PROGRAM


def register(home, command, *args, **more):
    entry = {"command": str(command), "args": [*args, "mcp"]} | more
    return home.write(".claude.json", json.dumps({"mcpServers": {"agentctx": entry}}))


def script(home, name, text):
    (path := home.write(name, text)).chmod(0o755)
    return path


@pytest.mark.parametrize("agent", AGENTS)
def test_a_registration_whose_program_has_moved_is_repointed(home, agent):
    config = agents.configs(caller.current())[agent]
    entry = Registration(config, agents.records(str(home.path)), "all")
    entry.connect(["/gone/agentctx"])
    before = config.path.read_text()
    assert expect(home, "agents", "fail", "/gone/agentctx")["subject"] == agent
    expect(home, "agents", "ok", fix=True)
    after = config.path.read_text().replace(PROGRAM, "/gone/agentctx")
    assert (entry.launcher(), "".join(after.split())) == ([PROGRAM], "".join(before.split()))
    entry.disconnect()
    assert not config.path.exists()


def test_claudes_hook_and_status_line_are_repointed_too(home):
    hook = {"type": "command", "command": "/gone/agentctx hook restore"}
    line = {"type": "command", "command": "/gone/agentctx statusline"}
    settings = {"hooks": {"SessionStart": [{"hooks": [hook]}]}, "statusLine": line}
    path = home.write(".claude/settings.json", json.dumps(settings))
    result = examine(home, "agents", fix=True)
    assert (len(result["repairs"]), result["ok"]) == (2, True)
    assert path.read_text().count(PROGRAM) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("#!/gone/python\n", "fail"),
        ("#!/bin/sh\nexit 1", "fail"),
        ("#!/bin/sh\necho 0.0.1", "warn"),
    ],
)
def test_another_installation_is_really_started(home, text, status):
    register(home, script(home, "old/agentctx", text))
    follow(home, expect(home, "agents", status, "old/agentctx"))
    expect(home, "agents", "ok")


def test_a_command_that_is_not_ours_is_neither_run_nor_changed(home):
    wrapper = script(home, "wrapper", f"#!/bin/sh\ntouch '{home.path}/ran'")
    register(home, wrapper, "agentctx")
    expect(home, "agents", "ok", "not tried")
    before = register(home, wrapper).read_bytes()
    expect(home, "agents", "fail", "another program's", fix=True)
    assert (home.path / ".claude.json").read_bytes() == before
    register(home, "/gone/uvx", "agentctx")
    expect(home, "agents", "fail", "/gone/uvx", fix=True)
    assert not (home.path / "ran").exists()


def test_a_broken_file_matters_only_if_we_are_in_it(home):
    home.write(".claude.json", "{")
    expect(home, "agents", "skipped", "Not connected")
    home.write(register(home, PROGRAM), ",", "ab")
    expect(home, "agents", "fail", "does not parse")
    register(home, PROGRAM, enabled=False)
    expect(home, "agents", "warn", "turned off")
