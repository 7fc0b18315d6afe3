import json
import re
import shutil
from pathlib import Path

import pytest

from agentctx.reading import policy
from agentctx.rig import corpus as corpora
from agentctx.rig import packages
from agentctx.rig.improve import loop
from tests.support.model import Model
from tests.support.rig import corpus, task
from tests.support.transcripts import Claude

pytestmark = pytest.mark.slow

SOURCE = "".join(
    f"def limit_{n}():\n    size = {n * 37}\n    return size\n\n\n" for n in range(400)
)
HEAD = "rules:\n  - strategy: head\n    lines: 5\n"


def reader(texts):
    """Reads once, and answers from what it saw. Asked for a policy, it proposes a poor one."""
    if "You tune the policy" in texts[0]:
        return f"Try:\n```yaml\n{HEAD}```"
    name = re.search(r"limit_\d+", texts[1])[0]
    if len(texts) == 2:
        return json.dumps({"do": "read", "path": "limits.py", "query": name})
    found = re.search(rf"def {name}\(\):\n    size = (\d+)", texts[-1])
    return json.dumps({"do": "finish", "reply": f"ANSWER: {found[1] if found else '?'}"})


@pytest.fixture
def questions(home):
    home.write("corpus/my fixture/limits.py", SOURCE)
    asked = (
        task(f"q{n}", prompt=f"What is limit_{n}?", check=None, answer=str(n * 37))
        for n in (50, 99, 200)
    )
    return corpus(home, *asked)


def test_the_loop_rejects_a_cheaper_policy_that_loses_tasks_and_accepts_a_better_one(
    home, questions
):
    before = {p: p.read_bytes() for p in questions.parent.rglob("*") if p.is_file()}
    args = (
        "improve",
        questions,
        "--policy",
        "full",
        "--proposer",
        "proxy/scripted",
        "--rounds",
        "2",
        "--yes",
    )
    with Model(home, reader) as model:
        stopped = home.json(*args, "--max-usd", "0.035", code=1)
        result = home.json(*args)
    assert not stopped["complete"] and result["complete"]
    poor, good = result["rounds"]
    assert (
        not poor["accepted"] and poor["training"]["gain"] > 0.5 and "success fell" in poor["reason"]
    )
    # The model proposed its poor policy again, which was skipped in favour of the search's.
    assert good["accepted"] and (good["source"], good["held_out"]["success_change"]) == (
        "search",
        0,
    )
    assert home.json("policy", "check", result["policy"])["rules"][0]["strategy"] == "extract"
    assert json.loads(Path(result["log"]).read_text())["rounds"] == result["rounds"]
    assert {p: p.read_bytes() for p in questions.parent.rglob("*") if p.is_file()} == before
    assert home.json("policy", "show")["name"] == "default"
    held = min(corpora.held_out(["q50", "q99", "q200"]))
    assert not any(held in text for text in model.sent if "You tune" in text)


class Scripted:
    measure = "success"

    def __init__(self, training, held_out):
        self.answers = {False: training, True: held_out}

    def diagnose(self, policy):
        return loop.Diagnosis([], [])

    def compare(self, old, new, held_out):
        figures = (*self.answers[held_out], "")
        return dict(zip(("gain", "success_change", "doubt"), figures, strict=False))


@pytest.mark.parametrize(
    ("training", "held_out", "reason"),
    [
        ((0.04, 0), (0.5, 0), "saved 4.0%, and 5% is needed"),
        ((0.3, 0, "it may be noise"), (0.5, 0), "noise"),
        ((0.3, -0.01), (0.5, -0.01), "held out"),
        ((None, 0), (0.5, 0), "unknown"),
    ],
)
def test_each_condition_of_the_gate_can_reject(training, held_out, reason):
    past, start = [], policy.parse("rules: [{strategy: full}]", "")
    proposal = loop.Proposal(policy.parse(HEAD, ""), "", "")
    loop.improve(
        start, Scripted(training, held_out), lambda *_: iter([proposal]), 5, 0.05, past, print
    )
    assert [(each["accepted"], reason in each["reason"]) for each in past] == [(False, True)]


def test_the_built_in_agent_searches_and_edits_but_stays_in_its_workspace(home):
    home.write("secret.py", "VALUE = 0")
    script = [
        {"do": "search", "pattern": "VALUE ="},
        {"do": "edit", "path": str(home.path / "secret.py"), "old": "0", "new": "1"},
        {"do": "edit", "path": "pot/small.py", "old": "0", "new": "1"},
        {"do": "finish"},
    ]
    with Model(
        home, lambda texts: f"So:\n```\n{json.dumps(script[len(texts) // 2 - 1])}```"
    ) as model:
        given = "--runner", "builtin", "--arms", "baseline", "--repeats", "1", "--yes"
        (trial,) = home.json("rig", corpus(home, task("small")), *given)["trials"]
    assert trial["passed"] and trial["usage"]["requests"] == 4
    assert "pot/small.py:1: VALUE = 0" in model.sent[-1] and "is outside" in model.sent[-1]
    assert (home.path / "secret.py").read_text() == "VALUE = 0"


def test_the_built_in_agent_is_told_of_a_reply_that_was_cut_and_tries_again(home):
    edit = {"do": "edit", "path": "pot/small.py", "old": "0", "new": "1"}
    script = iter([(json.dumps(edit)[:30], "length"), (json.dumps(edit), "stop"), ("Done", "stop")])

    def reply(texts):
        text, model.finish_reason = next(script)
        return text

    with Model(home, reply) as model:
        given = "--runner", "builtin", "--arms", "baseline", "--repeats", "1", "--yes"
        (trial,) = home.json("rig", corpus(home, task("small")), *given)["trials"]
    assert trial["passed"] and "was cut short" in model.sent[1]


def history(home, says):
    """Thirty files are read whole, and each is then edited far from its start."""
    session = Claude()
    numbered = "\n".join(f"{n}\t{line}" for n, line in enumerate(SOURCE.split("\n"), 1))
    for n in range(300, 330):
        session.prompt(says.format(n)).read(f"file{n}.py")
        session.lines[-1]["message"]["content"][0]["content"] = numbered
        session.turn(
            "Edit", file_path=f"{session.cwd}/file{n}.py", old_string=f"    size = {n * 37}"
        )
    home.add(session)


def test_replay_needs_no_model_and_checks_that_the_edited_lines_would_be_shown(home):
    assert not home.json("improve", "--replay")["enough"]
    history(home, "Raise limit_{}")
    result = home.json("improve", "--replay", "--policy", "full", "--rounds", "1")
    assert (result["basis"], result["edited"], result["best"]["covered"]) == ("proxy", 30, 1)
    assert result["best"]["characters"] < result["whole"]["characters"] / 10
    history(home, "Raise limit_7, or whichever is right")
    result = home.json("improve", "--replay", "--policy", "full", "--rounds", "1")
    assert result["rounds"][0]["reason"].startswith("edits in view fell")
    shown = home.cli("improve", "--replay", "--policy", "full", "--rounds", "1").stdout
    assert "as edits in view fell" in " ".join(shown.split()) and "This is a proxy" in shown


@pytest.mark.parametrize("more", ["nosuch.json", "--model=x", "--max-usd=0", "--repeats=9"])
def test_replay_refuses_what_it_would_ignore(home, more):
    assert "Leave those" in home.cli("improve", "--replay", more, code=2).stderr


def test_a_search_that_the_budget_stops_does_not_say_that_no_policy_passed(home, questions):
    shown = home.cli("improve", questions, "--command", "true", "--max-usd", "0", code=1).stdout
    assert "not finished" in shown and "No policy passed" not in shown


def test_the_benchmark_has_forty_tasks_of_which_thirteen_are_held_out(home):
    loaded = corpora.load("benchmark", home.path / "benchmark")
    assert (
        sum(bool(t.answers) for t in loaded.tasks),
        sum(bool(t.edits) for t in loaded.tasks),
    ) == (20, 20)
    assert (len(loaded.tasks), len(loaded.held_out)) == (40, 13)
    assert "is offline" in home.cli("rig", "verify", code=1).stderr


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """Downloaded before the environment is cleaned, as the index is named in it."""
    cache, package = (
        tmp_path_factory.mktemp("packages"),
        corpora.load("benchmark", Path("-")).tasks[0].package,
    )
    packages.fetch(package.name, package.version, package.sha256, cache, offline=False)
    return cache


def test_every_task_of_the_benchmark_is_proven(release, home):
    shutil.copytree(release, home.folders.cache / "packages")
    result = home.run("rig_verify", corpus="benchmark")
    assert [task["id"] for task in result["tasks"] if not task["proven"]] == []
