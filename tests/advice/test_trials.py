"""The `rig` commands that advice prints, run as printed. The agent is a script that takes notes."""

import json
import shlex
import shutil
import subprocess
import tomllib

import pytest

from tests.support.home import repository
from tests.support.long_sessions import days_ago
from tests.support.rig import corpus, task
from tests.support.transcripts import Claude, Codex, Gemini

NOTING = """#!/bin/sh
{ echo "$AGENTCTX_ARM" "$@"; env; } > "$HOME/told/$AGENTCTX_ARM"
[ -z "$CODEX_HOME" ] || cp "$CODEX_HOME/config.toml" "$HOME/told/$AGENTCTX_ARM.toml"
"""


@pytest.fixture
def app(home):
    for name in ("claude", "codex"):
        home.write(f"bin/{name}", NOTING).chmod(0o755)
    (home.path / "told").mkdir()
    home.env["PATH"] = f"{home.path}/bin:{home.env['PATH']}"
    app = repository(home.path / "Ann's app")
    tasks = [{"id": "t", "prompt": "Say a.", "fixture": "empty", "answer": "a"}]
    home.write(app / "rig-corpus/corpus.json", json.dumps(tasks))
    home.write(app / "rig-corpus/empty/a", "")
    return app


def trade_offs(home, app):
    return {each["id"]: each for each in home.run("audit", cwd=app)["trade_offs"]}


def run_as_printed(home, command):
    """Return what the agent was told under each arm."""
    home.cli(*shlex.split(command.rpartition("&&")[2])[1:], "--repeats", "1", "--yes")
    return {path.name: path.read_text() for path in (home.path / "told").iterdir()}


@pytest.mark.slow
def test_claude_codes_trials_set_the_model_and_the_effort(home, app):
    session = Claude("s", app, days_ago(2)).prompt().reply(write=9000, output=9000)
    home.add(session, session.subagent("a").prompt().reply(write=9000, output=9000))
    for advice in trade_offs(home, app).values():
        told = run_as_printed(home, advice["command"])
    assert "--model=claude-sonnet" in told["baseline"] and "CLAUDE_CODE_" not in told["baseline"]
    assert "--model=claude-haiku-4-5" in told["model=claude-haiku-4-5"]
    assert "CLAUDE_CODE_SUBAGENT_MODEL=claude-haiku-4-5" in told["subagent-model=claude-haiku-4-5"]
    assert all(f"_EFFORT_LEVEL={each}" in told[f"effort={each}"] for each in ("high", "medium"))


@pytest.mark.slow
def test_codexs_trials_set_the_model_and_the_effort(home, app):
    spawn = {"parent_thread_id": "t"}
    helper = Codex("u", app, days_ago(2), source={"subagent": {"thread_spawn": spawn}})
    for session, size in (Codex("t", app, days_ago(2)), 9000), (helper, 8000):
        home.add(session.say("Go", "user").say().count(size, output=size))
    for advice in trade_offs(home, app).values():
        told = run_as_printed(home, advice["command"])
    assert "--model=gpt-5.4 " in told["baseline"]
    assert "--model=gpt-5.4-mini " in told["model=gpt-5.4-mini"]
    agents = tomllib.loads(told["subagent-model=gpt-5.4-mini.toml"])["agents"]
    assert agents == {"default_subagent_model": "gpt-5.4-mini"}
    assert tomllib.loads(told["effort=medium.toml"])["model_reasoning_effort"] == "medium"


def test_tasks_are_mined_only_for_the_first_trial(home, app):
    home.add(Claude("s", app, days_ago(2)).prompt().turn())
    home.write("bin/agentctx", '#!/bin/sh\nprintf "%s\\n" "$@"').chmod(0o755)
    command = trade_offs(home, app)["smaller-model"]["command"]

    def words():
        return subprocess.check_output(command, shell=True, env=home.env, text=True).splitlines()

    assert words()[:2] == ["rig", f"{app}/rig-corpus/corpus.json"]
    shutil.rmtree(app / "rig-corpus")
    mining = words()[:6]
    assert mining[1] == "mine" and home.json(*mining)["tasks"] == []


def test_advice_says_when_the_rig_cannot_run_the_agent(home, app):
    home.add(Gemini("g", app, days_ago(2)).prompt().reply({"input": 9000, "output": 9000}))
    advice = trade_offs(home, app)["gemini-smaller-model"]
    assert not advice["command"] and "The rig cannot run Gemini CLI" in advice["fix"]


def test_an_arm_is_not_run_where_it_would_change_nothing(home):
    given = "rig", corpus(home, task("small")), "--command", "true", "--dry-run", "--arms"
    arms = home.json(*given, "baseline,effort=low,model=other")["arms"]
    assert arms["effort=low"]["missing"] == ["the runner claude or codex"]
    assert arms["model=other"]["missing"] == ["the runner claude or codex or builtin"]
    assert "Use one of low, medium" in home.cli(*given, "effort=lwo", code=2).stderr
    assert "effort=NAME" in home.cli(*given, "model=", code=2).stderr
