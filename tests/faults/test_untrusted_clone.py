"""Every command and tool runs under strace, which sees git and our workers too."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from agentctx.daemon.mcp.tools import TOOLS
from tests.faults.clones import CLONES, MARK, outside
from tests.support.agent import Agent
from tests.support.home import PROGRAM, until
from tests.support.transcripts import Claude

TASK = "warm_up in leak.py, docs/leak.py, ../outside/leak.py and ~/outside/leak.py"
PATHS = ["kettle/heater.py", "leak.py", "docs/leak.py", "../outside/leak.py", "~/outside/leak.py"]
FOLDERS = [".", "docs", "..", "../outside"]
COMMANDS = [
    *("hook uninstall", "init --dry-run", "init --yes", "sync", "status", "hook install"),
    *(f"task '{TASK}' {how}" for how in ("--dry-run", "", "--target all", "--target codex")),
    *(f"task '{TASK}' --target {name}" for name in ("claude", "cursor", "copilot", "far")),
    *("task", "task --history", "continue", "hook run", "benchmark"),
    *(f"{verb} {path}" for verb in ("add", "read --query warm", "log") for path in PATHS),
    *(f"search warm {folder}" for folder in FOLDERS),
    *("decide Boil --about ../outside/leak.py", "decisions", "decisions reject 1"),
    *("decisions --mine", "gotcha Hot --about docs/leak.py", "gotchas", "status --check"),
    *("policy show", "policy check", "policy use full --shared", "policy use default"),
    *("config list", "config set budgets.task 900 --repo", "doctor --only hooks,context --fix"),
    *("audit", "digest", "savings", "handoff", "fix --days 0"),
    "fix apply cap-shell-output --days 0 --yes",
    *("fix undo cap-shell-output --yes", "hook uninstall", "init --undo", "init --yes"),
]
CALLS = {
    "get_context": [{"task": TASK}, {}],
    "propose_decision": [{"text": "Descale", "files": "../outside/leak.py"}],
    "search_smart": [{"pattern": "warm", "root": folder} for folder in FOLDERS],
    **{name: [{"path": p} for p in PATHS] for name in ("read_smart", "log_smart", "add_file")},
}
# One process for all commands: starting Python for each would take minutes.
DRIVER = """
import contextlib, json, sys
from agentctx.cli.main import main
for sys.argv[1:] in json.loads(sys.argv[1]):
    with contextlib.suppress(SystemExit):
        main()
    print("\\nran", sys.argv[1:], flush=True)
"""
# Only these can say whose repository a `.git` file names, and so that it must be left alone.
OWNERSHIP = re.compile(r"/(linked/(commondir|gitdir)|(\.git|module|bare)/config)>$")


def traced(log):
    """With -y a descriptor is shown with its real path, whatever links led to it."""
    calls = "trace=?open,openat,?openat2,?creat,execve,execveat,chdir"
    return ["strace", "-f", "-qq", "-y", "--seccomp-bpf", "-e", calls, "-A", "-o", str(log)]


def uses(log, out):
    used = re.compile(rf'= \d+<{out}[/>]|(execve|chdir)\("{out}[/"]')
    return [line for line in log.read_text().splitlines() if used.search(line)]


def state(*folders):
    """Any write, rename or change of mode moves a ctime."""
    paths = [path for folder in folders for path in (folder, *folder.rglob("*"))]
    return {path: path.lstat().st_ctime_ns for path in paths if path.exists()}


needs_strace = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")


@pytest.mark.slow
@needs_strace
@pytest.mark.parametrize("kind", CLONES)
def test_a_clone_that_points_outside_itself_makes_us_read_write_and_run_nothing_there(home, kind):
    out, log = outside(home), home.path / "trace"
    clone = CLONES[kind](home, out)
    sessions = [Claude(f"s{n}", clone.root).prompt().shell("make", size=25_000) for n in range(6)]
    home.add(*(each.turn().turn() for each in sessions))
    own = clone.root / ".git"
    guarded = [out, own / "config", own / "index"]
    before = state(*guarded)

    commands = json.dumps([shlex.split(each) for each in COMMANDS])
    driver = [*traced(log), sys.executable, "-P", "-c", DRIVER, commands]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    said = home.spawn(program=driver, cwd=clone.root, text=True, **pipes).communicate()[0]
    assert len(re.findall(r"^ran \[", said, re.M)) == len(COMMANDS), said
    assert not re.search("Traceback|unexpected|No such (command|option)", said), said

    daemon = home.spawn("daemon", "run", program=[*traced(log), PROGRAM])
    until(home.is_listening, 120)
    agent = Agent(home, "--tools=all", cwd=clone.root)
    for name in TOOLS:
        for arguments in CALLS.get(name, [{}]):
            reply = agent.ask("tools/call", name=name, arguments=arguments)["result"]
            said += reply["content"][0]["text"]
    home.cli("daemon", "stop")
    daemon.wait(120)

    used = uses(log, out)
    assert [line for line in used if not (kind.startswith("git ") and OWNERSHIP.search(line))] == []
    assert state(*guarded) == before
    assert not [path for path in own.rglob("*") if path.suffix in (".md", ".mdc", ".json")]
    assert not (clone.root / "~").exists()
    assert MARK not in said and "`agentctx daemon logs`" not in said
    assert f"<{clone.root}/kettle/heater.py>" in log.read_text()  # The trace does see us read.


@pytest.mark.slow
@needs_strace
def test_the_trace_shows_a_read_through_a_link_a_listing_and_a_program(home):
    out = outside(home)
    (home.path / "link").symlink_to(out)
    for number, script in enumerate(["cat link/leak.py", "ls link/", "link/program"]):
        log = home.path / f"trace{number}"
        subprocess.run([*traced(log), "sh", "-c", script], check=True, capture_output=True)
        assert uses(log, out)
