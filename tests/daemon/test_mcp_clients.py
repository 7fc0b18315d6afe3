"""What some MCP clients need: roots, batches, and their own rules on what may be read."""

import json
import socket

import pytest

from agentctx.client import address, remote
from tests.support.agent import HELLO, Agent
from tests.support.home import repository
from tests.support.project import FILES, Project

READY = {"jsonrpc": "2.0", "method": "notifications/initialized"}


def introduced(home, *args, cwd=None, **hello):
    agent = Agent(home, *args, stateless=True, cwd=cwd or home.path)
    agent.meta = {}
    assert "result" in agent.ask("initialize", **HELLO | hello)
    agent.write(remote.encoded(READY))
    return agent


def projects(home, *names):
    for name in names:
        home.write(repository(home.path / name) / "name.txt", f"This is {name}.")
    return [home.path / name for name in names]


def read(agent, path="name.txt", roots=None):
    """With `roots`, the server must ask for them first."""
    agent.send("tools/call", name="read_smart", arguments={"path": str(path)})
    if roots is not None:
        asked = agent.read()
        assert asked["method"] == "roots/list"
        agent.write(remote.encoded({"jsonrpc": "2.0", "id": asked["id"]} | roots))
    return agent.read()["result"]["content"][0]["text"]


def listing(*uris):
    return {"result": {"roots": [{"uri": uri} for uri in uris]}}


def test_a_server_outside_a_project_follows_the_clients_roots(home):
    first, second = projects(home, "tea pot", "café")
    offers = {"capabilities": {"roots": {"listChanged": True}}}
    changed = remote.encoded(READY | {"method": "notifications/roots/list_changed"})
    agent = introduced(home, "--repo", "${workspaceFolder}", **offers)
    roots = listing(f"file://{home.path}/gone", first.as_uri(), second.as_uri())
    assert "This is tea pot." in read(agent, roots=roots)
    assert "This is café." in read(agent, second / "name.txt")
    agent.write(changed)
    assert "This is café." in read(agent, roots=listing(str(second)))
    agent.write(changed)
    assert "Cannot read" in read(agent, roots={"error": {"code": -32601, "message": "No."}})

    assert "This is café." in read(introduced(home, cwd=second, **offers))
    assert "Cannot read" in read(introduced(home, "--repo", str(home.path), **offers))


@pytest.mark.parametrize("through", ["bridge", "socket"])
def test_a_batch_gets_its_replies_as_one_list(home, through):
    (project,) = projects(home, "pot")
    home.start_daemon()
    with socket.socket(socket.AF_UNIX) as direct, direct.makefile("rb") as lines:
        if through == "socket":
            direct.connect(address.socket_path(str(home.path)))
            hello = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HELLO}
            direct.sendall(remote.encoded(hello) + remote.encoded(READY))
            send, receive = direct.sendall, lambda: json.loads(lines.readline())
            receive()
        else:
            agent = introduced(home, protocolVersion="2025-03-26")
            send, receive = agent.write, agent.read
        ping = {"jsonrpc": "2.0", "id": "a", "method": "ping"}
        asked = {"name": "read_smart", "arguments": {"path": str(project / "name.txt")}}
        call = {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": asked}
        send(remote.encoded([READY]) + remote.encoded([call, READY, 5, ping]))
        replies = {reply["id"]: reply for reply in receive()}
        assert replies.keys() == {7, "a", None} and replies[None]["error"]["code"] == -32600
        assert "This is pot." in str(replies[7]["result"])
        send(b"[]\n")
        assert receive()["error"]["code"] == -32600
        send(remote.encoded(ping))
        assert receive()["id"] == "a"


@pytest.mark.parametrize(
    ("client", "file", "text"),
    [
        ("claude-code", "pot/.claude/settings.json", {"deny": ["Bash(rm)", "Read(./plans/**)"]}),
        ("claude-code", ".claude/settings.json", {"ask": ["Read(~/pot/plans/*.txt)"]}),
        ("cursor-vscode", "pot/.cursorignore", "\ufeff*.txt\r\n!name.txt\r\n"),
        ("gemini-cli-mcp-client", "pot/.geminiignore", "# Not these:\nplans/\n"),
    ],
)
def test_the_readers_keep_to_what_the_agent_itself_may_read(home, client, file, text):
    (project,) = projects(home, "pot")
    home.write(project / "plans/merger.txt", "This is private.")
    (project / "link").symlink_to("plans/merger.txt")
    home.write(file, text if isinstance(text, str) else json.dumps({"permissions": text}))
    agent = introduced(home, cwd=project, clientInfo={"name": client, "version": "1"})
    assert file in read(agent, "plans/merger.txt") and file in read(agent, "link")
    assert file in agent.call("log_smart", failing=True, path="plans/merger.txt")
    found = agent.call("search_smart", pattern="This is")
    assert "This is pot." in found and "private" not in found


def test_the_context_tools_keep_to_what_the_agent_itself_may_read(home):
    hidden = {"plans/merger.py": "def acquire_rival():\n    return 'nine million'\n"}
    project = Project(home, files=FILES | hidden | {".cursorignore": "plans/\n"}).init()
    project.run("task", text="fix the acquire function", target="cursor,codex")
    project.run("add", paths=["plans/merger.py"], symbols=[])
    assert "nine million" in (project.root / "AGENTS.md").read_text()
    assert "rival" not in (project.root / ".cursor/rules/agentctx-task.mdc").read_text()
    calls = [("get_context", {}), ("get_symbols", {}), ("get_architecture", {})]
    calls += [("get_context", {"task": task}) for task in ("fix the acquire function", "acquire")]
    for client, may_read in ("codex", True), ("cursor-vscode", False):
        about = {"name": client, "version": "1"}
        agent = introduced(home, "--tools", "all", cwd=project.root, clientInfo=about)
        assert ["rival" in agent.call(name, **given) for name, given in calls] == [may_read] * 5
        added = agent.call("add_file", failing=not may_read, path="plans/merger.py")
        assert ("nine million" if may_read else ".cursorignore") in added
        assert "warm_up" in agent.call("get_context", task="warm up the heater")
