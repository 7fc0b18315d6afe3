import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from freezegun import freeze_time

from agentctx.daemon.mcp.tools.tool import LONGEST
from tests.support.agent import Agent
from tests.support.project import FILES

OLD = "2020-01-01"


def test_a_commit_ends_a_task_only_after_its_grace_period(project):
    project.init().run("task", text="open the lid", target="codex")
    project.commit({"README.md": "1"})
    assert not project.run("sync")["ended_task"]
    with freeze_time(OLD):
        project.run("prolong")
    assert "For 10 minutes" in project.cli("continue").stdout
    assert not project.run("sync")["ended_task"]
    with freeze_time(OLD):
        project.run("task", text="open the lid")
    assert not project.run("sync")["ended_task"]
    project.commit({"README.md": "2"})
    assert project.run("sync")["ended_task"] == "open the lid"
    assert project.json("status")["task"] is None
    assert "open_lid" not in (project.root / "AGENTS.md").read_text()
    assert [each["task"] for each in project.json("task", "--history")["tasks"]] == ["open the lid"]
    assert "No task is set" in project.cli("continue", code=1).stderr


def test_what_a_person_wrote_into_a_task_outlasts_other_tasks(project):
    task = "# Lid\n\n## Steps\n```\n<!-- open it -->\n\\d"
    project.init().cli("task", "-", input=task)
    assert project.json("status")["task"] == task
    scope = "## Out of Scope\nThe spout\n"
    project.own("CURRENT_TASK.md").write_text(project.text("CURRENT_TASK.md") + scope)
    project.run("task", text="another")
    project.run("task", text="a third")
    for slot in project.own("tasks").iterdir():
        os.utime(slot, (0, 0))
    project.run("task", text="a fourth")
    assert "another.md" not in os.listdir(project.own("tasks"))
    project.run("task", text=task)
    assert scope in project.cli("task").stdout


def test_nothing_that_a_person_writes_in_a_task_file_is_lost_and_agents_are_told(project):
    project.init().own("CURRENT_TASK.md").write_text("# My plan\n\nFirst this.\n")
    project.run("task", text="open the lid", target="codex")
    assert [path.read_text() for path in project.own("tasks").glob("unnamed*")] == [
        "# My plan\n\nFirst this.\n"
    ]
    for name, text in (
        ("CURRENT_TASK.md", "## Notes\nGently"),
        ("tasks/open-the-lid.md", "No spout"),
    ):
        project.own(name).write_text(f"{project.text(name)}{text}\n")
    project.run("add", paths=["README.md:5-5"], symbols=[])
    delivered = project.root / "AGENTS.md"
    texts = [
        delivered.read_text(),
        project.run("task", text="open the lid", by_agent=True)["brief"],
    ]
    assert all(
        text.count(each) == 1 for text in texts for each in ("Gently", "No spout", "vinegar")
    )
    project.run("task", text="an agent's question", by_agent=True)
    assert project.json("status")["task"] == "open the lid"
    project.run("task", text="something else")
    assert "lid" not in delivered.read_text() and "No spout" in project.text(
        "tasks/open-the-lid.md"
    )


def test_a_teammates_commit_does_not_end_the_task(project):
    clone = project.init().clone("mine").init()
    with freeze_time(OLD):
        clone.run("task", text="open the lid")
    project.commit({"README.md": "theirs"})
    clone.git("pull", "--no-rebase")
    assert not clone.run("sync")["ended_task"]


def test_add_extends_the_current_brief(project):
    assert "No task is set" in project.init().cli("add", "README.md", code=1).stderr
    project.run("task", text="descaling")
    project.home.cli("add", "heater.py", "--symbols", "cool_down", cwd=project.root / "kettle")
    for _ in range(2):
        project.cli("add", "kettle/lid.py")
    current = project.text("CURRENT_TASK.md")
    assert "### kettle/heater.py:12-14 Heater.cool_down" in current
    assert current.count(FILES["kettle/lid.py"]) == 1
    assert current == project.text("tasks/descaling.md")
    project.write({".env": "KEY=1", "../outside.py": "x = 1"})
    refusals = {".env": "credentials", "../outside.py": "outside", ".git/config": "inside .git"}
    for path, why in refusals.items():
        assert why in project.cli("add", path, code=1).stderr
    assert "not defined" in project.cli("add", "kettle/lid.py", "--symbols", "x", code=2).stderr


def test_targets_get_a_managed_block_and_keep_the_rest(project):
    config = (
        '[targets.acme]\nfile = "docs/ACME.md"\nindicator = "acme.json"\n[output]\nbyte_cap = 123'
    )
    quoted = "def open_lid():\n    return '''\n<!-- agentctx: end -->\n```\n'''\n"
    project.write(
        {"AGENTS.md": "Mine\r\n", ".cursor/x": "", "acme.json": "", "kettle/lid.py": quoted}
    )
    project.write({".ai-context/config.toml": config})
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert project.json("task", "open_lid", "--target", "all", "--dry-run")["written"] == []
    project.cli("task", "open_lid", "--target", "all")
    written = project.json("task", "cool_down", "--target", "all")["written"][2:]
    assert written == ["CLAUDE.md", "AGENTS.md", ".cursor/rules/agentctx-task.mdc", "docs/ACME.md"]
    agents = (project.root / "AGENTS.md").read_bytes().decode()
    assert agents.startswith("Mine\r\n\r\n<!-- agentctx: start -->\r\n# Task: cool_down")
    assert agents.count("agentctx:") == 2 and "head -c 123" in agents and "open_lid" not in agents
    assert (project.root / "CLAUDE.md").is_symlink()
    assert (project.root / written[2]).read_text().startswith("---\ndescription")
    assert "no target called vim" in project.cli("task", "x", "--target", "vim", code=2).stderr


def test_agents_that_share_a_file_get_one_block_and_no_new_file_hides_a_stand_in(project):
    project.write({"CLAUDE.md": "Mine\n"})
    assert project.json("task", "open_lid", "--target", "opencode")["written"] == ["CLAUDE.md"]
    project.write({"AGENTS.md": "Ours\n"})
    assert project.json("task", "x", "--target", "codex,opencode")["written"] == ["AGENTS.md"]
    project.init().run("task", text="open_lid", target="codex")
    project.run("task", text="cool_down", target="opencode")
    agents = (project.root / "AGENTS.md").read_text()
    assert agents.count("# Task: ") == 1 and "# Task: cool_down" in agents


@pytest.mark.parametrize(
    "file",
    [
        "../out.md",
        "ABSOLUTE/out.md",
        ".git/x.md",
        "up/out.md",
        "link.md",
        "Makefile",
        ".ai-context/GOTCHAS.md",
    ],
)
def test_a_clones_target_is_confined_to_instruction_files_in_the_repository(project, file):
    file = file.replace("ABSOLUTE", str(project.home.path))
    project.write(
        {".ai-context/config.toml": f'[task]\ndefault_target = "x"\n[targets.x]\nfile = "{file}"'}
    )
    (project.root / "up").symlink_to(project.home.path)
    (project.root / "link.md").symlink_to("kettle/lid.py")
    before = project.snapshot()
    assert file in project.cli("task", "open the lid", code=1).stderr
    assert project.snapshot() == before and not (project.home.path / "out.md").exists()


@pytest.mark.slow
def test_twenty_concurrent_tasks_and_proposals_lose_nothing(project):
    project.init().home.start_daemon()
    names = [f"open the lid of a kettle whose name is very long, number {n}" for n in range(20)]

    def work(n):
        if n % 4:
            agent = Agent(project.home, "--tools=all", cwd=project.root)
            agent.call("get_context", task=names[n])
            agent.call("propose_decision", text=names[n])
            agent.call("add_file", path="README.md")
            assert (
                f"## Task\n{names[n]}\n" in (again := agent.call("get_context"))
                and "vinegar" in again
            )
        else:  # Each in its own process, as a daemon with other folders does not serve it.
            for verb in ("task", "decide"):
                project.cli(verb, names[n], env={"CODEX_HOME": "/nowhere"})

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(work, range(20)))
    decisions = project.json("decisions")["decisions"]
    assert [each["id"] for each in decisions] == [f"DECISION-{n:03}" for n in range(1, 21)]
    assert {each["title"] for each in decisions} == set(names)
    assert sorted(each["task"] for each in project.json("task", "--history")["tasks"]) == sorted(
        names
    )
    assert {path.read_text().split("\n")[3] for path in project.own("tasks").iterdir()} == set(
        names
    )


def test_the_tools_answer_and_long_replies_say_how_to_go_on(project):
    project.commit(
        {f"m{n}.py": "".join(f"def f_{n}_{k}(): pass\n" for k in range(900)) for n in range(5)}
    )
    project.init().run("gotcha", text="Steam scalds")
    project.run("decide", text="Water only")
    agent = Agent(project.home, "--tools=all", cwd=project.root / "kettle")
    assert "No task is set" in agent.call("get_context")
    assert "def open_lid(steam):" in agent.call("get_context", task="open the lid")
    assert "open the lid" in agent.call("get_task_history", limit=1)
    assert agent.call("get_architecture") == project.text("ARCHITECTURE.md")
    assert "Water only" in agent.call("get_decisions") and "scalds" in agent.call("get_gotchas")
    assert "def cool_down" in agent.call(
        "add_file", path="kettle/heater.py", identifiers="cool_down"
    )
    assert "outside" in agent.call("add_file", failing=True, path="/etc/passwd")
    assert "Estimated" in agent.call("run_benchmark")
    assert agent.call("get_symbols", query="warm_up").startswith(
        "kettle/heater.py: Heater.warm_up 5-10\n"
    )
    first, _, hint = agent.call("get_symbols").rpartition("\n[")
    assert len(first + hint) < LONGEST
    rest = agent.call("get_symbols", offset=int(hint.partition("offset=")[2].rstrip(".]")))
    assert first + rest == project.text("SYMBOLS.md")
    core = [tool["name"] for tool in Agent(project.home).ask("tools/list")["result"]["tools"]]
    assert {"get_context", "propose_decision"} <= set(core) and "get_architecture" not in core
