"""A budget holds within a trial, and nothing goes on spending once the rig has gone."""

import json
import shlex
import signal
import sys

import psutil
import pytest

from tests.support.home import until
from tests.support.model import Model
from tests.support.rig import corpus, rig, task

# Stands in for Claude Code.
CLAUDE = """
import json, os, pathlib, time
folder = pathlib.Path(os.environ["CLAUDE_CONFIG_DIR"], "projects/p")
folder.mkdir(parents=True)
pathlib.Path(os.environ["HOME"], "pid").write_text(str(os.getpid()))
usage = dict(input_tokens=0, output_tokens=20_000 * int(os.environ["REQUESTS"]))
message = dict(id="msg_1", model="claude-sonnet-4-6", content=[], usage=usage)
line = dict(type="assistant", message=message, sessionId="s", timestamp="2026-03-02T09:00:00Z")
(folder / "s.jsonl").write_text(json.dumps(line) + "\\n")
time.sleep(999)
"""


@pytest.fixture
def claude(home):
    """The arguments of a rig whose agent spends $0.30 for each of REQUESTS, and never ends."""
    home.write("bin/claude", f"#!{sys.executable}\n{CLAUDE}").chmod(0o755)
    (home.path / "tmp").mkdir()
    home.env |= {"PATH": f"{home.path}/bin:{home.env['PATH']}", "TMPDIR": str(home.path / "tmp")}
    return "rig", str(corpus(home, task("small"))), "--arms", "baseline", "--repeats", "2", "--yes"


def has_ended(home):
    try:
        return psutil.Process(int((home.path / "pid").read_text())).status() == "zombie"
    except psutil.NoSuchProcess:
        return True


def counted(home):
    plans = home.folders.data.glob("rig/*/plan.json")
    return any(any(json.loads(plan.read_text()).get("attempts", {}).values()) for plan in plans)


@pytest.mark.parametrize(("budget", "requests"), [(["--max-usd", "1"], 4), ([], 17)])
def test_a_trial_is_stopped_at_the_budget_and_counted_but_not_scored(
    home, claude, budget, requests
):
    result = home.json(*claude, *budget, env={"REQUESTS": str(requests)}, code=1)
    assert (result["spent_usd"], result["trials"]) == (pytest.approx(0.3 * requests), [])
    assert has_ended(home)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_trial_counts_and_leaves_no_agent_and_no_folder(home, claude, ending):
    interruptible = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    running = home.spawn(*claude, env={"REQUESTS": "4"}, **interruptible)
    until(lambda: counted(home))
    running.send_signal(ending)
    running.wait()
    until(lambda: has_ended(home))
    resumed = home.json(*claude, "--max-usd", "1", code=1)
    assert resumed["resumed"] and resumed["spent_usd"] == pytest.approx(1.2)
    assert not list((home.path / "tmp").iterdir())


def test_a_killed_rig_also_ends_what_its_agent_left_in_the_background(home, claude):
    pid = shlex.quote(str(home.path / "pid"))
    orphan = f"setsid sh -c 'echo $$ > {pid}.new; mv {pid}.new {pid}; exec sleep 999' &"
    running = home.spawn(*claude, "--command", f"({orphan}); sleep 999")
    until((home.path / "pid").exists)
    running.kill()
    until(lambda: has_ended(home))


def test_a_command_that_reports_as_it_goes_is_stopped_too(home):
    corpus(home, task("large"))
    lines = "print(json.dumps(usage), flush=True); time.sleep(999)"
    result = rig(home, lines, "--max-usd", "0.2", code=1)
    assert (result["spent_usd"], result["trials"]) == (pytest.approx(0.3015), [])


def test_the_built_in_agents_calls_count_when_its_budget_ends_a_trial(home):
    given = "--runner", "builtin", "--arms", "baseline", "--max-usd", "0.02", "--yes"
    with Model(home, lambda texts: '{"do": "search", "pattern": "a"}' + " " * 2000) as model:
        result = home.json("rig", corpus(home, task("small")), *given, code=1)
    assert model.sent and result["trials"] == [] and 0 < result["spent_usd"] <= 0.02
