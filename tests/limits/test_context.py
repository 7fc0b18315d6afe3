"""A source file to index, an MCP reply and a caller's pattern: just under, and just over."""

import json
import re
import resource
import time

import pytest

from agentctx.daemon.mcp.tools import TOOLS
from tests.support.agent import Agent
from tests.support.transcripts import Claude

pytestmark = pytest.mark.slow

SOURCE, REPLY = 2_000_000, 30_000


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))  # Threads reserve most of that.
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def source(size):
    body = "".join(f"def step_{n}(water):\n    return water + {n}\n\n" for n in range(3000))
    end = "\ndef descale_spout():\n    pass\n"
    return (body + "# Nothing but filling.\n" * (size // 20))[: size - len(end)] + end


@pytest.mark.parametrize(("size", "indexed"), [(SOURCE, True), (SOURCE + 1, False)])
def test_a_source_file_is_indexed_up_to_2_mb_and_can_be_read_beyond(project, size, indexed):
    project.commit({"large.py": (text := source(size))})
    last = text.count("\n") - 1

    def ask(*args):
        return project.json(*args, preexec_fn=capped)

    assert ("over 2 MB" in ask("init", "--yes")["skipped"]) != indexed
    assert ("step_2999" in project.text("SYMBOLS.md")) == indexed
    brief = ask("task", "fix descale_spout", "--dry-run")["brief"]
    assert ("large.py: descale_spout" in brief) == indexed
    for how in (["--lines", f"{last}-"], ["--query", "descale_spout"]):
        assert "def descale_spout():" in ask("read", "large.py", *how)["text"]
    assert ask("search", "descale_sp")["text"] == f"large.py:{last}: def descale_spout():"


def test_a_reply_of_30000_characters_is_whole_and_a_longer_one_goes_on(project, home):
    agent = Agent(home, "--tools=all", cwd=project.init().root, preexec_fn=capped)
    project.own("GOTCHAS.md").write_text(text := "- é trap.\n" * (REPLY // 10))
    assert agent.call("get_gotchas") == text
    project.own("GOTCHAS.md").write_text(text + "!")
    first, offset = re.fullmatch(
        r"(?s)(.*)\n\[.*offset=(\d+)\.]", agent.call("get_gotchas")
    ).groups()
    assert first + agent.call("get_gotchas", offset=int(offset)) == text + "!"


def test_every_tool_keeps_to_30000_characters_and_ends_with_how_to_get_the_rest(project, home):
    wide = "".join(f"def boil_{n}(water):\n    return '{'steam ' * 40}'\n" for n in range(2000))
    project.init().commit({"wide.py": wide})
    gotchas = (f"## Trap {n} {'x ' * 99}\n- File: wide.py, old/{n}.py\n" for n in range(200))
    tasks = (json.dumps({"task": f"{n} {'boil ' * 50}"}) + "\n" for n in range(300))
    own = {"GOTCHAS.md": "".join(gotchas), "TASK_HISTORY.jsonl": "".join(tasks)}
    own |= {"DECISIONS.md": "- Boil it first.\n" * 2000, "ARCHITECTURE.md": wide}
    own |= {"config.toml": "budgets.task = 900000\ntask.max_lines = 9000"}
    project.write({f".ai-context/{name}": text for name, text in own.items()})
    errors = (
        f"ERROR {str(n).translate(dict(enumerate('ghijklmnop', 48))) * 50}\n" for n in range(999)
    )
    project.write({"build.log": "".join(errors)})
    home.add(Claude("abc", project.root).prompt().shell("make " * 9000).turn())

    long = {
        "get_context": ({"task": "fix boil_7"}, "agentctx task"),
        "get_architecture": ({}, "offset="),
        "get_decisions": ({}, "offset="),
        "get_gotchas": ({}, "offset="),
        "get_symbols": ({"query": "boil"}, "offset="),
        "get_task_history": ({"limit": 1000}, "offset="),
        "add_file": ({"path": "wide.py:1-800"}, "read_smart"),
        "read_smart": ({"path": "wide.py", "full": True}, "lines="),
        "log_smart": ({"path": "build.log", "lines": 10**6}, "lines="),
        "search_smart": ({"pattern": "steam"}, "narrow"),
    }
    short = {
        "propose_decision": {"text": "x" * 4000},
        "handoff": {"session": "abc", "budget": 6000},
    }
    agent = Agent(home, "--tools=all", cwd=project.root, preexec_fn=capped)
    agent.call("get_context", task="fix boil_7")
    agent.call("add_file", path="wide.py:1-800")
    for name in TOOLS:
        arguments, remedy = long.get(name, (short.get(name, {}), ""))
        reply = agent.call(name, **arguments)
        assert len(reply) <= REPLY and remedy in reply.splitlines()[-1], name
    assert len(agent.call("read_smart", failing=True, path="x" * 10**5)) <= REPLY


def test_a_pattern_may_take_a_while_and_is_stopped_after_2_seconds(project):
    pattern, line = "(a+)+$", "a" * 17 + "!"
    started = time.process_time()
    re.search(pattern, line)
    each = time.process_time() - started
    # Well apart from the limit, which is on the clock, as this machine may be busy.
    project.write({"slow.txt": f"{line}\n" * int(0.2 / each) + "aa\n"})
    assert project.json("search", pattern, "slow.txt", preexec_fn=capped)["hits"] == 1
    for text in (f"{line}\n" * int(6 / each), "a" * 200 + "!"):
        project.write({"slow.txt": text})
        assert "took over 2 s" in project.cli("search", pattern, code=2, preexec_fn=capped).stderr
