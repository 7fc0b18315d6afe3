import os
import sqlite3
from contextlib import closing

import pytest

from agentctx.contextlayer import indexing
from agentctx.core import tokens
from tests.support.home import until
from tests.support.project import FILES, Project

NEW = {"kettle/whistle.py": "def blow():\n    pass\n"}
EDIT = {"kettle/lid.py": "from kettle import heater\n\n\ndef slam():\n    pass\n"}


def test_init_asks_first_and_then_maps_the_repository(project):
    before = project.snapshot()
    assert "post-commit: would be created" in project.cli("init", code=2).stderr
    assert project.snapshot() == before
    project.cli("init", "--yes")
    drawn = project.text("ARCHITECTURE.md")
    for fact in ("Boils water", "Uses attrs", "`pytest`", "kettle.main:run", "An electric kettle"):
        assert fact in drawn
    assert "import them\n- `kettle/units.py` (2): Temperatures. [to_celsius]" in drawn
    assert "kettle/heater.py: Heater, Heater.warm_up, Heater.cool_down\n" in project.text(
        "SYMBOLS.md"
    )
    assert project.dirty() == ["?? .ai-context/"]
    project.commit()
    shared = "DECISIONS.md GOTCHAS.md config.toml".split()
    assert project.git("ls-files", ".ai-context").split() == [f".ai-context/{n}" for n in shared]
    assert project.json("init", "--yes")["changed"] == []


@pytest.mark.parametrize("symbols", ["", "[sync]\ncommit_symbols = true\n"])
def test_a_content_only_commit_leaves_the_tree_clean(project, symbols):
    project.write({".ai-context/config.toml": symbols})
    project.init(commit_map=True)
    assert ("SYMBOLS.md" in project.git("ls-files")) == bool(symbols)
    moved = "from kettle import heater, main\n\n\n" + FILES["kettle/lid.py"]
    project.commit(
        {"kettle/lid.py": moved, "pyproject.toml": FILES["pyproject.toml"].replace("1.0", "2")}
    )
    assert project.run("sync")["changed"] == []
    assert project.dirty() == []


def test_committing_the_refreshed_files_leaves_the_tree_clean(project):
    project.init(commit_map=True).commit(NEW)
    project.run("sync")
    assert project.dirty() == [" M .ai-context/ARCHITECTURE.md"]
    assert "whistle" in project.text("ARCHITECTURE.md")
    project.commit()
    assert project.run("sync")["changed"] == project.dirty() == []


def test_generated_files_depend_on_the_commit_alone(project):
    other = project.clone("elsewhere")
    other.write({"scratch.py": "def mine(): pass\n", "kettle/lid.py": "def edited(): pass\n"})
    other.ranked("mine")
    for each in (project, other):
        each.run("init")
    for name in ("ARCHITECTURE.md", "SYMBOLS.md"):
        assert other.text(name) == project.text(name)


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\n")]
)
def test_what_a_person_adds_around_the_map_survives(project, encoding, end):
    project.init()

    def saved(text):
        return text.replace("\n", end).encode(encoding)

    project.own("ARCHITECTURE.md").write_bytes(
        saved(f"Café first\n{project.text('ARCHITECTURE.md')}Last")
    )
    project.commit(NEW)
    project.run("sync")
    text = project.own("ARCHITECTURE.md").read_bytes().decode(encoding).replace(end, "\n")
    assert project.own("ARCHITECTURE.md").read_bytes() == saved(text)
    assert text.startswith("Café first\n") and text.endswith("-->\nLast") and "whistle" in text


def test_a_map_with_a_marker_missing_is_left_alone_and_the_rest_is_synced(project):
    project.init()
    damaged = project.text("ARCHITECTURE.md").replace("<!-- agentctx: end -->", "My notes")
    project.own("ARCHITECTURE.md").write_text(damaged)
    project.commit(NEW)
    assert "ARCHITECTURE.md was left alone" in project.cli("sync", code=1).stderr
    assert project.text("ARCHITECTURE.md") == damaged
    assert "blow" in project.text("SYMBOLS.md")


def test_sync_resolves_a_merge_conflict_in_the_map(project):
    project.init(commit_map=True).git("branch", "other")
    for branch in ("other", "main"):
        project.git("checkout", branch)
        project.commit({f"kettle/on_{branch}.py": "volts = 1\n"})
        project.run("sync")
        project.commit()
    with pytest.raises(AssertionError):
        project.git("merge", "other")
    project.run("sync")
    project.commit()
    assert "on_other" in project.text("ARCHITECTURE.md")
    assert project.run("sync")["changed"] == []


def test_scripts_and_packages_with_misleading_names_are_mapped_as_source(project):
    project.commit(
        {
            "bin/tool": "#!/usr/bin/env python3\ndef tool_main(): pass\n",
            "LICENSE": "Free",
            "app/src/main/java/org/samples/Pot.java": "class Pot {}",
            "app/build.gradle": "",
            "gradlew": "#!/bin/sh",
        }
    )
    assert "bin/tool: tool_main" in project.init().text("SYMBOLS.md")
    drawn = project.text("ARCHITECTURE.md")
    assert "Python (5 source files), Java (1 source file), Scripts (1 source file)\n" in drawn
    assert "In `app/`: `../gradlew build`" in drawn


@pytest.mark.parametrize("budget", [150, 3000])
def test_the_map_of_a_large_repository_stays_within_its_budget(project, budget):
    docs = '"""' + "Lorem ipsum dolor " * 5 + '."""\n'
    project.commit(
        {f"area{n % 40}/module_number_{n}.py": f"{docs}def f{n}(): pass\n" for n in range(150)}
    )
    project.run("init", env={"CRAM_BUDGET_ARCHITECTURE": str(budget)})
    assert budget / 3 < tokens.estimate(project.text("ARCHITECTURE.md")) < budget * 0.8
    assert project.text("SYMBOLS.md").count("module_number") == 150


def test_bad_source_files_are_skipped_or_degraded_and_never_fatal(project):
    project.commit(
        {
            "binary.py": bytes(range(256)) * 10,
            "huge.py": "def huge(): pass\n" + "#" * 2_000_001,
            "latin.py": "# caf\xe9\r\ndef brew(): pass\r\n".encode("latin-1"),
            "wide.py": "def steep(): pass\n".encode("utf-16"),
            "broken.py": "def whole(): pass\ndef half(:\n",
            "small.js": "function a(){};" * 1000,
            "empty.py": "",
            os.fsdecode(b"odd \xff\nname.py"): "def odd(): pass\n",
        }
    )
    os.mkfifo(project.root / "pipe.py")
    skipped = project.json("init", "--yes")["skipped"]
    assert skipped == {"binary": 1, "over 2 MB": 1, "syntax errors": 1, "minified": 1}
    for name in ("latin.py: brew", "wide.py: steep", "broken.py: whole", "name.py: odd"):
        assert name in project.text("SYMBOLS.md")
    assert "def steep(): pass" in project.cli("task", "steep odd binary huge").stdout


def test_a_file_that_crashes_its_grammar_gets_the_fallback(project, monkeypatch):
    project.commit({f"m{n}.py": f"def name{n}(): pass\n" for n in range(indexing.FEW)})
    project.home.write(
        "site/sitecustomize.py",
        "import os\nfrom agentctx.reading import outline as module\nreal = module.outline\n"
        "module.outline = lambda text, language: (\n"
        "    os.abort() if 'name7' in text and language == 'python' else real(text, language))\n",
    )
    monkeypatch.setenv("PYTHONPATH", str(project.home.path / "site"))
    assert project.run("init")["skipped"] == {"syntax errors": 1}
    assert "m7.py: name7" in project.text("SYMBOLS.md")


def test_a_repository_with_no_commit_can_be_initialised(home):
    project = Project(home, files=None)
    project.cli("init", "--yes")
    assert project.json("status")["staleness"]["score"] == 0
    project.commit(NEW)
    until(lambda: "blow" in project.text("SYMBOLS.md"))


@pytest.mark.parametrize("daemon", ["down", "up", "up, with no hook"])
def test_a_new_function_reaches_the_symbols_by_itself(project, daemon):
    project.init(hooks=daemon != "up, with no hook")
    if daemon != "down":
        project.home.start_daemon()
    project.commit(EDIT)
    until(lambda: "slam" in project.text("SYMBOLS.md"))
    assert project.dirty() == []
    if daemon != "down":
        project.git("reset", "--hard", "HEAD~")
        until(lambda: "slam" not in project.text("SYMBOLS.md"))


def test_each_worktree_is_synced_to_its_own_head(project):
    project.init(hooks=True).git("worktree", "add", "../second")
    second = Project(project.home, "second", EDIT)
    until(lambda: second.own("SYMBOLS.md").exists() and "slam" in second.text("SYMBOLS.md"))
    assert "slam" not in project.text("SYMBOLS.md")
    assert len(list(project.home.folders.cache.glob("index/*.db"))) == 1


def test_nothing_is_written_until_a_rebase_is_over(project):
    project.init().git("checkout", "-b", "topic")
    project.commit(NEW)
    project.git("checkout", "main")
    project.commit(EDIT)
    project.git("checkout", "topic")
    with pytest.raises(AssertionError):
        project.git("rebase", "--exec", "false", "main")
    before = project.snapshot()
    assert project.run("refresh") == {"busy": True}
    assert "in the middle of a rebase" in project.cli("sync", code=1).stderr
    project.home.start_daemon()
    assert project.snapshot() == before
    project.git("rebase", "--continue")
    until(lambda: "slam" in project.text("SYMBOLS.md") and "blow" in project.text("SYMBOLS.md"))


def test_looking_at_another_commit_never_blocks_the_way_back(project):
    project.init().git("checkout", "-b", "topic")
    project.commit(NEW)
    for visited in ("main", "topic", "HEAD~2", "topic~0"):
        project.git("checkout", visited)
        project.run("refresh")
        assert project.dirty() == []
        assert ("whistle" in project.text("ARCHITECTURE.md")) == visited.startswith("topic")
    assert "blow" in project.text("SYMBOLS.md")


@pytest.mark.parametrize(
    "name", [".ai-context", ".ai-context/SYMBOLS.md", ".ai-context/ARCHITECTURE.md"]
)
@pytest.mark.parametrize("leads_to", ["../outside", ".git/info", "kettle/lid.py"])
def test_a_link_in_a_clone_cannot_choose_what_is_written(project, name, leads_to):
    project.home.write("outside", "mine")
    (project.root / name).parent.mkdir(exist_ok=True)
    (project.root / name).symlink_to((project.root / leads_to).resolve())
    assert name in project.cli("init", "--yes", code=1).stderr
    assert (project.home.path / "outside").read_text() == "mine"
    assert (project.root / "kettle/lid.py").read_text() == FILES["kettle/lid.py"]
    assert os.listdir(project.root / ".git/info") == ["exclude"]


def test_a_clones_config_sets_budgets_and_excludes_and_nothing_that_runs(project):
    project.home.configure("[context.budgets]\ntask = 900\ngotchas = 11\ndecisions = 22")
    config = '[budgets]\ngotchas = 33\ndecisions = 44\n[sync]\nexclude = ["lid.*"]\n'
    config += '[notify]\ncommand = "x"'
    project.write(
        {".ai-context/config.toml": b"\xef\xbb\xbf" + config.replace("\n", "\r\n").encode()}
    )
    assert "notify cannot be set there" in project.cli("init", "--yes").stderr
    budgets = project.run("health", env={"AGENTCTX_BUDGET_DECISIONS": "55"})["budgets"]
    assert [each["budget"] for each in budgets] == [3000, 55, 33, 900, None]
    assert "open_lid" not in project.text("SYMBOLS.md") + project.brief("open the lid")
    project.write({".ai-context/config.toml": '[output]\ntemp_file = "x; rm -r ~"'})
    assert "$.output.temp_file" in project.cli("sync", code=1).stderr


def test_a_damaged_index_is_made_again(project):
    project.init()
    (index,) = project.home.folders.cache.glob("index/*.db")
    index.write_bytes(b"not a database" * 1000)
    assert project.json("task", "open_lid", "--dry-run")["files"][0]["path"] == "kettle/lid.py"


def test_blobs_that_are_no_longer_used_leave_the_index(project, monkeypatch):
    monkeypatch.setattr("agentctx.contextlayer.index.SLACK", 3)
    for n in range(9):
        project.write({"kettle/lid.py": f"def version_{n}(): pass\n"})
        assert f"def version_{n}" in project.brief(f"version_{n}")
    (index,) = project.home.folders.cache.glob("index/*.db")
    with closing(sqlite3.connect(index)) as db:
        assert db.execute("SELECT count(*) FROM document").fetchone()[0] <= len(FILES) + 3


def test_commands_outside_a_repository_say_what_to_do(home):
    (folder := home.path / "plain").mkdir()
    assert "git init" in home.cli("init", "--yes", cwd=folder, code=1).stderr
    assert "not a project" in home.cli("task", "anything", code=1).stderr
    project = Project(home)
    for args in (["sync"], ["decide", "x"], ["decisions"], ["continue"], ["add", "README.md"]):
        assert "agentctx init" in project.cli(*args, code=1).stderr
    assert project.json("status")["staleness"]["band"] == "unknown"
