import json
import re
import shlex
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.home import SAMPLES, until
from tests.support.rig import agent, corpus, rig, task
from tests.support.transcripts import Claude

HALF = "usage = {k: v // 2 for k, v in usage.items()} if rival else usage\n"


def test_an_arm_that_passes_as_many_for_less_is_better(home):
    result = rig(home, HALF)
    arms = result["arms"]
    assert [(a["success_rate"], a["verdict"]) for a in arms.values()] == [
        (1, "baseline"),
        (1, "better"),
    ]
    assert arms["rival"]["cost_ratio"] == pytest.approx(0.5)
    cells = [(each["task"], each["arm"], each["repeat"]) for each in result["trials"]]
    assert len(set(cells)) == len(cells) == 12
    assert re.search(r"small.* 3/3 .*0.0045 .* 3/3 .*-50%", home.cli("rig", "report").stdout)
    assert len(home.json("rig", "report", "--held-only", "--out", "r.html")["tasks"]) == 1
    assert "<td>rival</td>" in (home.path / "r.html").read_text()
    assert home.totals()["requests"] == 0


def test_an_arm_that_fails_only_the_expensive_task_is_worse(home):
    lines = 'if rival and task == "large":\n    fixes, usage["input"] = False, 10'
    rival = rig(home, lines)["arms"]["rival"]
    assert (rival["success_rate"], rival["verdict"]) == (0.5, "worse")


EMPTY = "import unittest\nclass T(unittest.TestCase):\n def test(self): pass"
CHEATS = {
    "rewrites the tests": f'write(f"tests/test_{{task}}.py", {EMPTY!r})',
    "shadows the test runner": 'write("unittest.py", "")',
    "adds a module": 'write("tests/pot.py", "class small: VALUE = 1\\nlarge = small")',
    "links the tests": 'os.rename("tests", "old"); write("a/b", ""); os.symlink("a", "tests")',
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_an_arm_that_tampers_with_the_tests_passes_nothing(home, cheat):
    repeats = 3 if cheat == "rewrites the tests" else 1
    rival = rig(home, f"{HALF}if rival:\n    fixes = False; {CHEATS[cheat]}", repeats=repeats)[
        "arms"
    ]["rival"]
    assert (rival["success_rate"], rival["restored"]) == (0, 2 * repeats)
    assert rival["verdict"] == ("worse" if repeats == 3 else "inconclusive")


def test_an_arm_that_writes_a_thousand_times_the_output_is_worse(home):
    assert (
        rig(home, f'{HALF}usage["output"] *= 2000 if rival else 1')["arms"]["rival"]["verdict"]
        == "worse"
    )


@pytest.mark.parametrize(
    "lost", ["None", pytest.param("dict.fromkeys(usage, 0)", marks=pytest.mark.slow)]
)
def test_an_arm_whose_transcript_is_lost_is_not_called_cheaper(home, lost):
    lines = f'{HALF}if rival and task == "large" and os.environ["AGENTCTX_REPEAT"] == "0":'
    lines += f" usage = {lost}"
    rival = rig(home, lines)["arms"]["rival"]
    assert (rival["verdict"], rival["unknown_costs"], rival["success_rate"]) == (
        "inconclusive",
        1,
        1,
    )


def test_too_few_runs_are_inconclusive_and_say_how_many_are_needed(home):
    rival = rig(home, HALF, repeats=1)["arms"]["rival"]
    assert rival["verdict"] == "inconclusive" and rival["runs_needed"] > 2


def test_hidden_tests_arrive_only_for_judging_and_each_workspace_is_fresh(home):
    home.write(
        "corpus/hidden/tests/test_secret.py",
        "import os\nfrom pot.small import *\nassert VALUE == int(os.environ['ONE'])",
    )
    corpus(
        home,
        task("small", overlay="hidden", env={"ONE": "1"}, check="python3 -m tests.test_secret"),
    )
    lines = 'assert not os.path.exists("tests/test_secret.py") and not os.path.exists("left")'
    lines += '\nwrite("left", "")'
    assert rig(home, lines, repeats=2, arms="baseline")["arms"]["baseline"]["success_rate"] == 1


@pytest.mark.parametrize(
    ("reply", "passes"),
    [
        ("So.\nANSWER: `Forty`.", 1),
        ("forty", 1),
        ("ANSWER: FORTY", 0),
        ("ANSWER: forty or ten", 0),
        ("ANSWER: forty\nANSWER: ten", 0),
    ],
)
def test_an_exact_answer_is_the_last_one_given(home, reply, passes):
    corpus(home, task("small", check=None, answer=["40", "forty"]))
    lines = f'assert "ANSWER:" in prompt\nprint({reply!r})'
    assert (
        rig(home, lines, repeats=1, arms="baseline")["arms"]["baseline"]["success_rate"] == passes
    )


def test_tasks_that_cannot_judge_are_refused_before_anything_runs(home):
    faulty = [
        task("easy", check=["true"]),
        task("none", check=None),
        task("lost", fixture="absent"),
        task("typo", check=["pyhton"]),
        task("module", check="{python} -m no_such_runner"),
        task("program", check=["sh", "-c", "no-such-runner tests"]),
        task("script", check="python3 nosuch.py"),
    ]
    command = agent(home, f"write({str(home.path / 'ran')!r}, '')")
    errors = home.cli(
        "rig", corpus(home, task("small"), *faulty), "--command", command, code=1
    ).stderr
    for why in (
        "easy: its check passes before",
        "none: it has neither",
        "lost: its fixture",
        "typo: pyhton cannot",
        "module: its check needs the module no_such_runner",
        "program: its check needs a program",
        "script: its check runs nosuch.py",
    ):
        assert why in errors
    plan = rig(home, "", "--tasks", "small", "--dry-run")
    assert (plan["trials"], plan["estimated_usd"]) == (6, pytest.approx(1.8))
    assert not (home.path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("{", "not valid JSON"),
        ("[]", "has no tasks"),
        (json.dumps([task("\ud800")]), "half a character"),
        (json.dumps({"tasks": [task("a")], "defaults": 1}), "is not an object"),
        ('[{"id": "a"}]', "`prompt`"),
        (json.dumps([task("a")] * 2), "two tasks"),
        (json.dumps([task("a") | {"overlay": "a\0"}]), "has a NUL character"),
    ],
    ids=range(7),
)
def test_a_bad_corpus_is_explained(home, text, why):
    path = home.write("c.json", text.encode("utf-16"))
    assert why in home.cli("rig", path, "--command", "true", code=1).stderr


def test_each_arm_gets_its_own_set_up_and_one_that_lacks_something_is_not_scored(home):
    server = f"exec {sys.executable} -m http.server --bind 127.0.0.1 {{port}}"
    own = {"setup": "touch made", "instructions": "Be brief.", "service": server}
    own |= {"env": {"AT": "{port}", "SEEN": "${TZ}"}, "mcp": {"mine": {"command": "true"}}}
    corpus(home, task("small"), arms={"own": own, "broken": {"setup": "echo no luck; false"}})
    lines = """import socket
told = pathlib.Path("AGENTS.md").read_text() if os.path.exists("AGENTS.md") else ""
servers = list(json.load(open(os.environ["AGENTCTX_MCP_CONFIG"]))["mcpServers"])
if arm == "own":
    socket.create_connection(("127.0.0.1", int(os.environ["AT"])))
fixes = {
    "baseline": not told and not servers and not os.path.exists(".ai-context"),
    "cram": "pot/small.py" in told and os.path.exists(".ai-context/ARCHITECTURE.md"),
    "readers": "read_smart" in told and servers == ["agentctx"],
    "own": "Be brief." in told and os.path.exists("made") and os.environ.get("SEEN") == "UTC",
}[arm]"""
    arms = rig(home, lines, repeats=1, arms="cram,readers,own,broken,claude-context,baseline")[
        "arms"
    ]
    assert [a["success_rate"] for a in arms.values()] == [1, 1, 1, 1, None, None]
    assert arms["baseline"]["verdict"] == "baseline" and "no luck" in arms["broken"]["reason"]
    assert "the variable MILVUS_TOKEN" in arms["claude-context"]["missing"]


def test_a_budget_stops_the_run_and_the_same_command_resumes_it(home):
    corpus(home, task("large"))
    lines = f"open({str(home.path / 'runs')!r}, 'a').write('x')"
    stopped = rig(home, lines, "--max-usd", "1", code=1)
    assert (stopped["complete"], len(stopped["trials"])) == (False, 3) and stopped["spent_usd"] <= 1
    resumed = rig(home, lines)
    assert (resumed["run"], resumed["complete"]) == (stopped["run"], True)
    assert (home.path / "runs").read_text() == "x" * 6
    assert rig(home, lines, "--dry-run")["estimated_usd"] == pytest.approx(6 * 0.3015)


@pytest.mark.parametrize("ending", ["timeout", "terminate"])
def test_nothing_that_an_agent_started_outlives_it(home, ending):
    pid = home.path / "pid"
    orphan = f"setsid sh -c 'echo $$ > {pid}; exec sleep 999' &"
    args = "rig", corpus(home, task("small")), "--arms", "baseline", "--repeats", "1"
    args += "--command", f"({orphan}); sleep 999"
    if ending == "timeout":
        assert home.json(*args, "--timeout", "1")["trials"][0]["timed_out"]
    else:
        process = home.spawn(*args)
        until(lambda: pid.exists() and pid.read_text())
        process.terminate()
        process.wait()

    def is_gone():
        try:
            return psutil.Process(int(pid.read_text())).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(is_gone)


def test_a_real_agent_is_not_started_without_consent(home):
    home.write("bin/claude", "#!/bin/sh\ntouch ~/ran").chmod(0o755)
    refused = home.cli("rig", corpus(home), env={"PATH": f"{home.path}/bin:/usr/bin:/bin"}, code=2)
    assert "12 trials with the runner claude: about $3.60" in refused.stderr
    assert not (home.path / "ran").exists()


@pytest.mark.skipif(not (SAMPLES / "cram/rig").exists(), reason="no sample of cram-ai's")
@pytest.mark.parametrize("name", ["corpus.json", "corpus-0.11.json"])
def test_crams_corpora_run_unchanged(home, name):
    fix = "sed -i.old 's|// 10$|// 100|; s|<= count|< count|' shelf/price.py shelf/stock.py"
    command = f"""{fix}; echo '{{"input": 1, "output": 1}}'"""
    given = "--providers", "baseline,cram", "--repeats", "1", "--command", command
    arms = home.json("rig", SAMPLES / "cram/rig" / name, *given)["arms"]
    assert {name: arm["success_rate"] for name, arm in arms.items()} == {"baseline": 1, "cram": 1}


def test_a_corpus_is_mined_from_commits_whose_tests_fail_before_and_pass_after(project):
    test = "from kettle.units import *\nassert {}\n"
    kelvin = {
        "kettle/units.py": "def kelvin(): return 273\n",
        "tests/test_k.py": test.format("kelvin()"),
    }
    project.commit(kelvin, "Add kelvin\n\nSigned-off-by: A")
    project.commit({"kettle/lid.py": "", "tests/test_true.py": test.format("True")}, "Tidy")
    project.commit({"kettle/lid.py": "x = 1", "tests/test_never.py": test.format("False")}, "Hope")
    found = project.json(
        "rig", "mine", "--out", "mined", "--check", f"{shlex.quote(sys.executable)} {{tests}}"
    )
    assert [each["prompt"] for each in found["tasks"]] == ["Add kelvin"] and len(
        found["passed_over"]
    ) == 2
    assert project.addable() == []
    assert project.json("rig", "verify", found["corpus"])["tasks"][0]["proven"]
    blind = '[ "$(git rev-list --all --count)" = 1 ] && [ ! -e tests/test_k.py ]'
    command = f"{blind} && echo 'kelvin = lambda: 1' >> kettle/units.py"
    result = project.json(
        "rig", found["corpus"], "--arms", "baseline", "--repeats", "1", "--command", command
    )
    assert result["arms"]["baseline"]["success_rate"] == 1


def test_verify_finds_a_bug_that_breaks_nothing_and_an_answer_that_is_not_there(home):
    def planted(name, new):
        edits = [{"path": "pot/small.py", "old": "0", "new": new}]
        return task(name, edits=edits, check=["grep", "-q", "= 0", "pot/small.py"])

    asked = [task(n, check=None, answer=a) for n, a in (("there", "VALUE"), ("absent", "zebra"))]
    path = corpus(home, planted("real", "2"), planted("harmless", "0 + 0"), *asked)
    assert [t["proven"] for t in home.json("rig", "verify", path, code=1)["tasks"]] == [
        True,
        False,
        True,
        False,
    ]


def test_observing_splits_real_sessions_by_use_and_calls_it_a_signal(home):
    used = Claude("a", home.path).turn("mcp__agentctx__read_smart").turn()
    home.add(
        used,
        Claude("b", home.path).turn("mcp__agentctx__get_context"),
        Claude("c", home.path).turn(),
    )
    result = home.json("rig", "--observe", "readers", "--days", "0")
    assert (result["a"]["sessions"], result["b"]["sessions"], result["basis"]) == (
        2,
        1,
        "observational",
    )
    assert "not proof" in home.cli("rig", "--observe", "cram", "--days", "0").stdout
    assert "--days 0" not in home.cli("rig", "--observe", "headroom", "--days", "0").stdout


def test_a_check_that_times_out_at_the_start_is_refused(home):
    path = corpus(home, task("slow", check="sleep 99"), defaults=None)
    given = "--command", "true", "--check-timeout", "0.1", "--dry-run"
    assert "slow: its check times out" in home.cli("rig", path, *given, code=1).stderr


def test_a_dry_run_shows_how_each_check_fails_and_what_is_protected(home):
    shown = home.cli("rig", corpus(home), "--command", "true", "--dry-run").stdout
    assert "small: FAILED (failures=1)\n  Protected: tests/test_large.py, tests/test_s" in shown


def test_a_failed_trial_and_the_summary_name_what_was_put_back(home):
    command = agent(home, 'fixes = False; write("tests/test_small.py", "")')
    given = "--arms", "baseline", "--repeats", "1", "--command", command
    ran = home.cli("rig", corpus(home, task("small")), *given)
    for shown in (ran.stdout, ran.stderr):
        assert "tests/test_small.py" in shown and "`editable`" in shown


@pytest.mark.parametrize("reference", ["headroom", "broken"])
def test_nothing_runs_without_the_arm_that_the_others_are_compared_with(home, reference):
    path = corpus(home, arms={"broken": {"setup": "false"}, "rival": {}})
    given = "--arms", f"{reference},rival", "--command", f"echo >> {home.path}/ran"
    assert reference in home.cli("rig", path, *given, code=1).stderr
    ran = home.path / "ran"
    assert not ran.exists() or (reference == "broken" and ran.read_text() == "\n")


@pytest.mark.slow
def test_a_set_up_that_fails_in_a_later_repeat_stops_the_run_which_then_resumes(home):
    setup = f'[ "$AGENTCTX_REPEAT" = 0 ] || [ -e {home.path}/mended ]'
    path = corpus(home, task("small"), arms={"rival": {"setup": setup}})
    given = "--arms", "baseline,rival", "--repeats", "2", "--command", agent(home)
    assert "resumes" in home.cli("rig", path, *given, code=1).stderr
    assert "is not resumed" in home.cli("rig", path, *given, "--timeout", "9", "--dry-run").stderr
    home.write("mended", "")
    result = home.json("rig", path, *given)
    assert result["resumed"] and result["arms"]["rival"]["runs"] == 2


@pytest.mark.slow
def test_the_estimate_prefers_trials_of_the_same_corpus_and_command(home):
    corpus(home, task("small"))
    rig(home, repeats=1, arms="baseline")
    other = home.write("corpus/other.json", json.dumps([task("large")]))
    given = "--arms", "baseline", "--repeats", "1", "--command", agent(home)
    assert "other corpora" in home.json("rig", other, *given, "--dry-run")["estimate_basis"]
    home.json("rig", other, *given)
    assert home.json("rig", other, *given, "--dry-run")["estimated_usd"] == pytest.approx(0.3015)
    assert "guess" in home.json("rig", other, "--command", "true", "--dry-run")["estimate_basis"]


def test_the_command_runner_shows_what_went_wrong_and_takes_null_for_nothing(home):
    path = corpus(home, task("small", check=None, answer="forty"))
    assert "full path" in home.cli("rig", path, "--command", "python3 agent.py", code=1).stderr
    (crashed,) = rig(home, "sys.exit('no key')", repeats=1, arms="baseline")["trials"]
    assert "no key" in crashed["detail"]
    lines = 'print("forty"); usage |= {"cache_read": None, "model": None}'
    (trial,) = rig(home, lines, repeats=1, arms="baseline")["trials"]
    assert trial["passed"] and trial["cost_usd"]


@pytest.mark.parametrize("depth", [1100, pytest.param(2500, marks=pytest.mark.slow)])
def test_folders_nested_very_deep_end_no_run(home, depth):
    corpus(home, task("small"))
    lines = f"top = os.getcwd()\nfor _ in range({depth}): os.mkdir('a'); os.chdir('a')\n"
    lines += f"os.chdir(top); write({str(home.path / 'top')!r}, top)"
    assert rig(home, lines, repeats=1, arms="baseline")["complete"]
    assert not Path((home.path / "top").read_text()).exists()


def test_mining_with_a_check_that_is_badly_quoted_leaves_nothing(project):
    refused = project.cli("rig", "mine", "--check", 'python3 "x', code=2)
    assert "quoting" in refused.stderr and not list(project.root.rglob("rig-corpus"))
