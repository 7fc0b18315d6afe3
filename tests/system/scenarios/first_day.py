"""What a newcomer does with the installed program that the argument names."""

import json
import subprocess
import sys
from functools import partial

from steps import HOME, run, until, write
from transcripts import Claude

PROGRAM, APP = sys.argv[1], HOME / "app"
agentctx = partial(run, PROGRAM, cwd=APP)
git = partial(run, "git", "-c", "user.name=Dev", "-c", "user.email=dev@example.invalid", cwd=APP)


def commit(name, text):
    write(APP / name, text)
    git("add", "--all")
    git("commit", "-m", f"Add {name}")


def status():
    return json.loads(agentctx("daemon", "status", "--json"))


def ask(server, id, method, **params):
    message = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
    print(json.dumps(message), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())["result"]


APP.mkdir()
git("init")
commit("gate.py", b"def swing():\n    return 1\n")

audit = json.loads(agentctx("audit", "--demo", "--json"))
assert audit["totals"]["cost_usd"] > 0 and audit["findings"]
assert "$" in agentctx("audit", "--demo")
agentctx("audit", "--demo", "--report", HOME / "report.html")
assert "<script" in (HOME / "report.html").read_text()
print("audited")

assert "running under systemd" in agentctx("daemon", "install")
write(".claude/projects/p/s.jsonl", Claude().turn().data)
until(lambda: status()["requests"] == 1)
pid = status()["pid"]
print("installed")

agentctx("init", "--yes")
symbols = APP / ".ai-context/SYMBOLS.md"
assert "swing" in symbols.read_text()
print("initialised")

commit("latch.go", b'package gate\n\nfunc LiftLatch() string {\n\treturn "lifted"\n}\n')
until(lambda: "LiftLatch" in symbols.read_text())
print("committed")

pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
with subprocess.Popen([PROGRAM, "mcp"], cwd=APP, **pipes) as server:
    client = {"name": "newcomer", "version": "1"}
    ask(server, 1, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
    print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin)
    reply = ask(server, 2, "tools/call", name="get_context", arguments={"task": "fix LiftLatch"})
assert 'return "lifted"' in reply["content"][0]["text"], reply
assert status()["pid"] == pid
print("called")

agentctx("daemon", "uninstall")
assert not status()["running"]
