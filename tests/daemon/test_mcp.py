import json
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import anyio
import pytest
from mcp import Client, StdioServerParameters, stdio_client

from agentctx.client import daemon_process, remote
from agentctx.daemon.mcp import server
from tests.support.agent import HELLO, STATELESS, Agent
from tests.support.home import PROGRAM, repository, until
from tests.support.transcripts import Claude, Codex


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_sdks_client_calls_a_tool_in_either_protocol(home, mode, version):
    repo = repository(home.path / "my repo")
    home.add(Claude("abc", repo).read("big.py", size=40_000).turn(), Claude("elsewhere").turn())
    home.start_daemon()

    async def use():
        bridge = StdioServerParameters(
            command=PROGRAM, args=["mcp", "--tools=all"], env=home.env, cwd=repo
        )
        async with Client(stdio_client(bridge), mode=mode) as client:
            (tool,) = (each for each in (await client.list_tools()).tools if "usage" in each.name)
            assert (client.protocol_version, tool.annotations.read_only_hint) == (version, True)
            assert tool.name in client.instructions
            return await client.call_tool(tool.name, {"days": 0})

    result = anyio.run(use)
    (part,) = result.content
    assert (result.is_error, result.structured_content) == (False, None)
    assert all(text in part.text for text in ("(abc)", "in 1 session: 2 requests", "big.py"))


def test_the_core_tool_list_is_small_and_the_same_for_everyone(home):
    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in server.listing("core")]
    assert len(listed) <= 6
    assert len(json.dumps(listed)) <= 2000
    home.start_daemon()
    first = Agent(home).ask("tools/list")
    home.add(Claude().turn())
    home.cli("daemon", "restart")
    assert json.dumps(Agent(home, "--repo", "/").ask("tools/list")) == json.dumps(first)
    everything = Agent(home, "--tools=all").ask("tools/list")["result"]["tools"]
    assert all(tool in everything for tool in first["result"]["tools"])


def test_a_call_is_answered_for_the_session_that_made_it(home):
    older = Claude("older", home.path).turn("mcp__agentctx__get_usage")
    thread = Codex("thread", home.path).count(5)
    home.add(older, thread, Claude("newest", home.path, "2026-03-03T00:00Z").turn())
    agent, call = Agent(home), older.lines[0]["message"]["content"][0]["id"]
    assert agent.usage().startswith("Latest session here (newest)")
    assert agent.usage(meta={"claudecode/toolUseId": call}).startswith("This session (older)")
    assert agent.usage(meta={"threadId": "thread"}).startswith("This session (thread)")


def test_many_clients_each_get_their_own_repository_also_across_a_kill_9(home):
    daemon = home.start_daemon()
    agents = []
    for number in range(10):
        folder = home.write(f"repo{number}/x", "").parent
        home.add(Claude(f"s{number}", folder).turn())
        agents.append(Agent(home, stateless=number % 2, cwd=folder))
    assert all(f"(s{number})" in agent.usage() for number, agent in enumerate(agents))

    daemon.send_signal(signal.SIGSTOP)  # So that the calls are under way when it dies.
    ids = [agent.send("tools/call", name="get_usage", arguments={"days": 0}) for agent in agents]
    daemon.kill()
    with ThreadPoolExecutor(10) as pool:
        replies = list(pool.map(Agent.read, agents))
    assert [reply["id"] for reply in replies] == ids
    assert all(
        f"(s{n})" in reply["result"]["content"][0]["text"] for n, reply in enumerate(replies)
    )
    assert home.log().count("event=started") == 2


def test_the_bridge_starts_a_daemon_with_the_remembered_folders_and_no_keys(home):
    home.write("moved/projects/p/s.jsonl", Claude(cwd=home.path).turn().data)
    home.cli("connect", "codex", "--yes", env={"CLAUDE_CONFIG_DIR": "moved"})
    assert "1 request" in Agent(home, env={"ANTHROPIC_API_KEY": "dummy"}).usage()
    if sys.platform == "linux":
        with open(f"/proc/{daemon_process.pid(str(home.path))}/environ") as environment:
            assert "dummy" not in environment.read()


def test_after_daemon_stop_the_bridge_serves_by_itself(home):
    home.add(Claude(cwd=home.path).turn())
    home.start_daemon()
    agent = Agent(home)
    home.cli("daemon", "stop")
    assert "1 request" in agent.usage()
    assert not home.json("daemon", "status")["running"]


def test_bad_messages_get_errors_and_the_session_goes_on(home):
    home.start_daemon()
    agent = Agent(home)
    garbage = [
        b"\xff{",
        b"[]",
        b'{"id": {}}',
        b'{"id": 7, "method": "ping"}',
        b'"' + b"x" * (17 << 20),
    ]
    garbage += [
        b'{"jsonrpc": "2.0", "id": 1%s}' % rest for rest in (b"", b', "method": "ping", "error": 1')
    ]
    for line in garbage:
        agent.write(line + b"\r\n")
        assert agent.read()["error"]["code"] in (-32700, -32600)
    assert agent.ask("no/such")["error"]["code"] == -32601
    assert agent.ask("tools/call", name="\ud83d")["error"]["code"] == -32602
    wrong = agent.ask("tools/call", name="get_usage", arguments={"days": "many"})["result"]
    assert (wrong["isError"], "days" in wrong["content"][0]["text"]) == (True, True)
    home.configure("[roots")
    assert "settings.toml is not valid" in agent.usage()


def test_a_client_may_probe_with_the_new_protocol_and_then_use_the_old(home):
    home.start_daemon()
    agent = Agent(home, stateless=True)
    assert "2026-07-28" in agent.ask("server/discover")["result"]["supportedVersions"]
    agent.meta = {}
    assert agent.ask("initialize", **HELLO)["result"]["protocolVersion"] == "2025-11-25"


def test_replies_that_are_owed_come_after_the_end_of_input_without_heavy_imports(home):
    home.start_daemon()
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": STATELESS}}
    done = home.cli("mcp", input=json.dumps(request), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert json.loads(done.stdout)["result"]["tools"]
    modules = {
        line.rpartition("| ")[2].strip().partition(".")[0] for line in done.stderr.splitlines()
    }
    assert {name for name in modules - sys.stdlib_module_names if name[0] != "_"} <= {
        *("agentctx", "sitecustomize", "usercustomize", "imported package")
    }


@pytest.mark.parametrize("garbage", [b"nonsense\n", b"x" * (17 << 20)], ids=len)
def test_on_the_bare_socket_garbage_ends_only_that_session(home, garbage):
    home.start_daemon()
    other = Agent(home)
    with remote.connect(str(home.path)) as connection, connection.makefile("rb") as lines:
        connection.settimeout(30)
        hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
        connection.sendall(remote.encoded(hello))
        assert json.loads(lines.readline())["result"]["serverInfo"]["name"] == "agentctx"
        with suppress(BrokenPipeError, ConnectionResetError):
            connection.sendall(garbage, socket.MSG_NOSIGNAL)
            assert lines.readline() == b""
    until(lambda: "other than a JSON line" in home.log())
    assert "No sessions" in other.usage()
    assert home.log().count("event=started") == 1


def test_a_repository_that_is_no_folder_is_refused(home):
    assert "not a folder" in home.cli("mcp", "--repo", "nowhere", code=2).stderr


@pytest.mark.slow
def test_a_frozen_daemon_does_not_leave_a_call_unanswered(home):
    daemon = home.start_daemon()
    agent = Agent(home)
    daemon.send_signal(signal.SIGSTOP)
    assert "No sessions" in agent.usage()
