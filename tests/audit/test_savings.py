from datetime import UTC, datetime

import pytest

from agentctx.core.fingerprints import local_id
from tests.support.agent import Agent
from tests.support.transcripts import Claude

SOURCE = "".join(f"def step_{n}():\n    total = {n}\n    return total\n\n\n" for n in range(1000))
NATIVE = len(SOURCE) + 4 * SOURCE.count("\n")
WRITE, READ, OUTPUT = 3.75e-6, 0.3e-6, 15e-6


class Session:
    """A transcript, and the calls that it tells of."""

    def __init__(self, project):
        self.project, self.transcript = (
            project,
            Claude("s", project.root, datetime.now(UTC).isoformat()),
        )
        project.write({"big.py": SOURCE})
        self.transcript.turn()

    def smart(self, schemas=0, **asked):
        asked = {"path": "big.py"} | (asked or {"query": "step_7"})
        size = len(self.project.run("read", **asked, repo=self.scratch())["text"])
        self.transcript.turn("mcp__agentctx__read_smart", size=size, **asked)
        id = self.transcript.lines[-1]["message"]["content"][0]["tool_use_id"]
        self.project.run("read", **asked, call=local_id(id), digest=1, schemas=schemas)
        return size

    def scratch(self):
        return str(self.project.home.write("scratch/big.py", SOURCE).parent)

    def parts(self, turns):
        for _ in range(turns):
            self.transcript.turn()
        self.project.home.add(self.transcript)
        self.net = self.project.run("savings")["net"]
        return {part["name"]: part for part in self.net["parts"]}


def test_with_no_transcript_gross_is_known_and_net_is_not(project):
    assert project.json("savings")["net"] is None
    project.write({"big.py": SOURCE})
    call = project.json("read", "big.py", "--query", "step_7")
    result = project.json("savings")
    assert (
        result["gross"]["saved_tokens"] == call["native_tokens"] - call["returned_tokens"] > 10_000
    )
    assert (result["net"], result["unmatched_calls"]) == (None, 1)
    assert "Net: unknown" in project.cli("savings").stdout
    project.run("forget", project=str(project.root))
    assert project.json("savings")["calls"] == 0


def test_a_saving_is_written_once_and_then_read_from_the_cache_until_a_compaction(project):
    session = Session(project)
    saved = round((NATIVE - session.smart(schemas=500)) / 4)
    session.transcript.turn().turn().turn().compact()
    parts = session.parts(2)
    assert parts["smaller_results"]["tokens"] == pytest.approx(3 * saved, rel=0.01)
    assert parts["smaller_results"]["usd"] == pytest.approx(saved * (WRITE + 2 * READ), rel=0.01)
    assert parts["schemas"]["tokens"] == -500 * 7
    assert session.net["saved_usd"] == pytest.approx(sum(part["usd"] for part in parts.values()))
    assert "Net: a saving of $" in project.cli("savings").stdout


def test_reading_the_file_after_all_is_a_loss(project):
    session = Session(project)
    session.smart()
    session.transcript.read("big.py", size=NATIVE)
    context = session.transcript.context
    parts = session.parts(3)
    assert parts["follow_up_reads"]["tokens"] == pytest.approx(-3 * NATIVE / 4, rel=0.01)
    extra = context * READ + 50 * (OUTPUT + WRITE + 2 * READ)
    assert parts["extra_turns"]["usd"] == pytest.approx(-extra)
    assert session.net["saved_usd"] < 0
    assert "Net: a loss of " in project.cli("savings").stdout


def counts(session):
    return [part["count"] for part in session.parts(1).values()][:3]


def test_a_file_is_credited_once_and_later_looks_at_it_are_charged(project):
    session = Session(project)
    session.smart()
    session.smart(query="step_8")
    session.transcript.edit("big.py").read("README.md").shell("grep -n total big.py")
    session.smart()
    assert counts(session) == [1, 3, 3]


def test_a_file_that_the_agent_has_already_read_saves_nothing(project):
    session = Session(project)
    session.transcript.read("big.py", size=NATIVE)
    session.smart()
    assert counts(session) == [0, 1, 1]


def test_a_log_is_credited_again_only_after_a_command_that_may_have_rewritten_it(project):
    session = Session(project)
    for folder in (project.root, project.home.path / "scratch"):
        project.home.write(folder / "run.log", "INFO fine\n" * 3000)
    session.smart(path="run.log")
    session.transcript.read("run.log").shell("pytest > run.log")
    session.smart(path="run.log")
    session.smart(path="run.log")
    assert counts(session) == [2, 2, 2]


def test_gross_is_held_to_the_caps_of_the_agents_own_reader(project):
    project.write({"huge.py": SOURCE * 10, "big.py": SOURCE})

    def native(client, **asked):
        result = project.run("read", client=client, **asked)
        return result["native_tokens"] / result["returned_tokens"] * len(result["text"])

    assert native("claude-code", path="huge.py") == pytest.approx(370, rel=0.05)  # It refuses.
    assert native("codex-mcp-client", path="huge.py") == pytest.approx(40_000, rel=0.05)
    ranged = project.run("read", path="big.py", lines="1-500")
    assert ranged["native_tokens"] == ranged["returned_tokens"]


def test_calls_without_an_id_are_joined_by_their_arguments_or_their_time(project):
    session, agent = Session(project), Agent(project.home, cwd=project.root)
    for pattern in ("step_7", "step_8"):
        agent.call("search_smart", pattern=pattern)
    session.transcript.turn("mcp__mine__search_smart", pattern="step_7")
    project.run("read", path="big.py")
    session.transcript.now = datetime.now(UTC)
    session.transcript.shell("agentctx read big.py")
    assert session.parts(1)["schemas"]["tokens"] < 0
    assert session.net["calls"] == 2
    assert "Net leaves out 1 call" in agent.call("savings")


def test_schemas_in_sessions_that_use_no_reader_are_shown_too(project):
    session = Session(project)
    project.home.add(session.transcript.tools(agentctx=2000).turn().turn())
    idle = project.json("savings")["idle"]
    assert idle["sessions"] == 1 and idle["cost_usd"] > 0
