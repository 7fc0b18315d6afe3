import pytest

from agentctx.core.caller import Caller
from agentctx.operations import base
from agentctx.operations.context import gotchas
from tests.support.agent import Agent
from tests.support.transcripts import Claude, Codex

TEXT = "If `pytest` fails, run it with `PYTHONPATH=src`"


def stumble(project, *sessions, remedy="PYTHONPATH=src"):
    for id in sessions:
        session = Claude(id, project.root).prompt().shell(f"pytest {id}.py", failed=True)
        project.home.add(session.shell(f"{remedy} pytest {id}.py").turn())


def pending(project):
    return project.run("gotchas")["learned"]


def test_a_lesson_needs_two_sessions_and_reaches_no_agent_until_approved(project):
    home, before = project.init().home, project.text("GOTCHAS.md")
    stumble(project, "a")
    assert pending(project) == []
    stumble(project, "b")
    assert "1 learned gotcha pending" in project.cli("status").stdout
    [lesson] = pending(project)
    assert (lesson["text"], lesson["sessions"], lesson["failures"]) == (TEXT, 2, 2)
    assert "worked: PYTHONPATH=src pytest b.py" in project.cli("gotchas").stdout
    assert "PYTHONPATH" not in str(project.run("health")) + project.brief("Run pytest")
    assert not project.dirty()

    caller = Caller(str(project.root), str(home.path), home.env)
    with base.opened(caller, home.folders) as opened:
        path, text = gotchas.entry_for(opened, lesson["id"])
    project.cli("gotchas", "approve", lesson["id"])
    assert path.read_text() == before + text
    assert TEXT in project.brief("Open the lid")
    assert pending(project) == []


def test_a_rejected_lesson_never_comes_back(project):
    stumble(project.init(), "a", "b")
    id = pending(project)[0]["id"]
    project.run("review_lessons", ids=[id], approve=False)
    stumble(project, "c", "d")
    assert pending(project) == project.dirty() == []
    assert "`agentctx gotchas` lists" in project.cli("gotchas", "approve", id, code=2).stderr


def test_a_lesson_has_no_secrets_and_is_forgotten_with_its_sessions(project):
    stumble(project.init(), "a", "b", remedy="API_TOKEN=hunter2hunter2")
    assert "API_TOKEN" in str(pending(project))
    assert "hunter2" not in str(pending(project))
    project.run("forget", session="a")
    assert not project.home.folders.lessons.exists()
    assert pending(project) == []


def test_a_sandbox_lesson_is_learned_through_polls_and_names_its_error(project):
    project.init()
    denied = "open /home/u/Library/Caches/go-build/6d/6d1f-a: operation not permitted"
    for id, verb in ("a", "test"), ("b", "list"):
        session = Codex(id, project.root).say("Check it.", "user")
        session.run(f"go {verb} ./...", 100, f"Process exited with code 1\n{denied}")
        retry = f"env GOCACHE=/tmp/go-build go {verb} ./..."
        session.run(retry, 200, "Process running with session ID 7").run("pwd", 300)
        project.home.add(session)
        assert pending(project) == []  # It has not ended yet.
        project.home.add(session.run("", 400, tool="write_stdin", session_id=7))
    [lesson] = pending(project)
    assert lesson["text"] == "If `go` fails, run it with `GOCACHE=/tmp/go-build`"
    project.cli("gotchas", "approve", lesson["id"])
    assert "- **Error:** operation not permitted\n" in project.text("GOTCHAS.md")


def outdated(project):
    return {each["name"]: each["renamed_to"] for each in project.run("health")["outdated"]}


def test_an_entry_is_flagged_when_its_file_is_renamed_or_removed(project):
    project.init().run("gotcha", text="Rounds down", about="kettle/units.py, tests/, numpy")
    project.run("decide", text="Only lid.py may open it, never `os.system` or and/or")
    project.commit()
    assert outdated(project) == {}
    for move in ("kettle/units.py kettle/a.py", "kettle/a.py kettle/scales.py", "tests checks"):
        project.git("mv", *move.split())
        project.commit()
    project.git("rm", "kettle/lid.py")
    project.commit()
    renamed = {"kettle/units.py": "kettle/scales.py", "tests/": "checks/"}
    assert outdated(project) == renamed | {"lid.py": None}
    agent = Agent(project.home, "--tools=all", cwd=project.root)
    for text in (
        project.cli("status").stdout,
        project.cli("digest").stdout,
        agent.call("get_health"),
    ):
        assert "renamed to kettle/scales.py" in " ".join(text.split())


@pytest.mark.parametrize("others", [0, 60])
def test_an_entry_is_flagged_when_its_symbol_goes_unless_it_tells_of_that(project, others):
    text = " ".join(["Mind `open_lid()`", *(f"`a_{n}`" for n in range(others))])
    project.init().run("gotcha", text=text, about="Heater.cool_down, to_celsius")
    project.commit()
    heater = (project.root / "kettle/heater.py").read_text().replace("cool_down", "rest")
    project.commit({"kettle/heater.py": heater, "kettle/lid.py": "", "NEWS.md": "No open_lid."})
    project.run("decide", text="We do without open_lid")
    project.commit()
    assert outdated(project) == {"Heater.cool_down": "Heater.rest", "open_lid": None}
    assert {each["id"] for each in project.run("health")["outdated"]} == {"GOTCHA-001"}
    assert not project.run("health")["problems"]
