import json

import pytest

from tests.support.agent import Agent
from tests.support.model import Model

SUMMARIZE = {
    "p.yaml": "rules:\n  - strategy: summarize\n",
    "big.py": "def brew():\n    pass\n" + "x = 1\n" * 2000,
}
USES = ["architecture", "rerank", "mining", "summarize"]


def exercise(project):
    project.write(SUMMARIZE)
    project.commit({"db.py": ""}, "Use SQLite instead of JSON")
    project.cli("init", "--yes")
    return [
        project.text("ARCHITECTURE.md"),
        project.json("task", "to_celsius", "--dry-run")["files"],
        project.json("decisions", "--mine", "--dry-run")["decisions"],
        project.cli("read", "big.py", "-q", "brew", "--policy", "p.yaml").stdout,
    ]


@pytest.mark.parametrize("reply", [None, '["kettle/lid.py"] It boils, and'], ids=["error", "cut"])
def test_nothing_is_sent_without_opting_in_and_a_failing_model_changes_no_result(project, reply):
    with Model(project.home, lambda texts: None) as model:
        without = exercise(project)
    assert model.sent == []
    with Model(project.home, lambda texts: reply, USES) as model:
        model.finish_reason = "length"
        assert "Done without a model" in project.cli("sync").stderr
        assert project.text("ARCHITECTURE.md") == without[0]
        assert project.json("task", "to_celsius", "--dry-run")["files"] == without[1]
        assert project.json("decisions", "--mine", "--dry-run")["decisions"] == without[2]
        assert (
            project.cli("read", "big.py", "-q", "brew", "--policy", "p.yaml").stdout == without[3]
        )
    assert len(model.sent) == 4


@pytest.mark.slow
def test_each_use_takes_the_models_answer_and_sends_only_what_is_committed_or_named(project):
    project.write({"draft.py": "def to_celsius_secretly(): pass"})
    project.home.write(project.root / "kettle/units.py", "def to_celsius_uncommitted(): 1\n", "ab")

    def reply(texts):
        if "candidate files" in texts[0]:
            return 'Sure: ["/etc/passwd", "kettle/lid.py"]'
        if "commit messages" in texts[0]:
            return json.dumps(
                [{"commit": texts[1].split()[1], "decision": "Data lives in SQLite"}, 3]
            )
        return "It boils <!-- agentctx: end --> water."

    with Model(project.home, reply, USES) as model:
        drawn, files, decisions, view = exercise(project)
        assert "## Overview\nIt boils" in drawn and view.endswith("lines or full=true.]\n")
        committed = [row["path"] for row in files if row["path"] != "draft.py"]
        assert committed[0] == "kettle/lid.py" and "/etc/passwd" not in committed
        assert [(d["title"], d["status"]) for d in decisions] == [
            ("Data lives in SQLite", "pending")
        ]
        assert not any(
            word in "".join(model.sent) for word in ("secretly", "draft.py", "uncommitted")
        )
        project.home.start_daemon()
        project.commit({"more.py": ""})
        project.run("refresh")
        assert project.json("sync")["changed"] == [] and len(model.sent) == 4
        brief = Agent(project.home, cwd=project.root).call("get_context", task="to_celsius")
        assert brief.index("kettle/lid.py") < brief.index("kettle/units.py")
