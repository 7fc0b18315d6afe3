import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentctx.contextlayer import intent, watch, worktree
from agentctx.core import tokens
from agentctx.reading import chunks, question
from agentctx.reading.parsing import parsed
from tests.support.project import FILES, Project
from tests.support.transcripts import Claude

TRACEBACK = """It crashes
Traceback (most recent call last):
  File "/srv/app/kettle/main.py", line 5, in run
  File "/usr/lib/python3/site-packages/other/lid.py", line 9, in call
  File "C:\\Users\\me\\kettle\\units.py", line 99, in to_celsius
TypeError
"""


@pytest.mark.parametrize(
    ("task", "best"),
    [
        ("the thermostat trips too early", "kettle/heater.py"),
        ("openLid is stuck", "kettle/lid.py"),
        ("It says: water cannot exceed boiling point, at 99", "kettle/heater.py"),
        ("look at kettle.units", "kettle/units.py"),
        ("the heater is slow\nand it starts in @lid.py", "kettle/lid.py"),
        ("Can you take a look:\n\nopenLid is stuck\nwhen the heater warms up", "kettle/lid.py"),
        (TRACEBACK, "kettle/units.py"),
        ("Add tests for Heater.warm_up", "tests/test_heater.py"),
        ("test_warm_up is flaky", "tests/test_heater.py"),
        ("Update the docs on descaling the heater", "README.md"),
        ("bump attrs", "pyproject.toml"),
    ],
    ids=lambda value: value[:20],
)
def test_the_best_file_comes_first(project, task, best):
    assert project.ranked(task)[0] == best


@pytest.mark.parametrize("title", ["The test client drops cookies", "Doc rendering is wrong"])
def test_a_task_that_merely_has_the_word_is_still_about_source(title):
    assert max(intent.priors(title).items(), key=lambda item: item[1])[0] == "source"


@pytest.mark.parametrize(
    ("name", "literal"),
    [
        ("a.go", r'"Sorry.\nheater power stays very low\tuntil %s is shut"'),
        ("a.go", "errors.New(`Sorry.\nheater power stays very low\nuntil %s is shut`)"),
        ("a.rs", '"Sorry, \\"{lid}\\": \\\n heater power stays very low until {} is shut"'),
        ("a.ts", r"`\x1b[31mheater power stays very low\x1b[0m until ${lid} is shut`"),
        ("a.py", 'f"""Sorry.\nheater power stays very low until {lid} is shut"""'),
    ],
)
def test_a_pasted_message_is_found_through_escapes_and_placeholders(project, name, literal):
    others = "".join(f"other{n} = {n}\n" for n in range(99))
    project.commit({name: f"{others}x = {literal}\n"})
    project.commit({"kettle/heater.py": f"{FILES['kettle/heater.py']}# Low power is safe.\n"})
    assert project.ranked("why do I get heater power stays very low until lid is shut")[0] == name


def test_build_output_is_ranked_only_if_it_is_named_or_all_there_is(project):
    code = "function descale() { return 1 }"
    project.commit({"src/tank.ts": code, "dist/tank.js": code, "lib/tank.js": code})
    assert [p for p in project.ranked("descale the tank") if "tank" in p] == ["src/tank.ts"]
    assert project.ranked("dist/tank.js is out of date")[0] == "dist/tank.js"
    package = Project(project.home, "package", {"dist/tank.js": code})
    assert package.ranked("descale the tank") == ["dist/tank.js"]


def test_a_dry_run_needs_no_init_and_writes_nothing(project):
    before = project.snapshot()
    result = project.home.json(
        "task", "--skip-lid breaks open_lid", "--repo", project.root, "--dry-run"
    )
    assert result["files"][0]["path"] == "kettle/lid.py"
    assert project.snapshot() == before


def test_a_named_method_is_quoted_whole_with_its_lines(project):
    filler = "".join(f"    def flag_{n}(self):\n        return {n}\n\n" for n in range(300))
    method = "    @cached\n    def consume(self):\n        flag = 1\n\n        return flag"
    classes = f"class Base:\n{method}\n\n\nclass Option(Base):\n{filler}{method} + 1\n"
    project.commit({"core.py": classes.replace("\n", "\r\n")})
    brief = project.brief("fix Option.consume flag handling")
    assert brief.split("### ")[1].startswith(
        f"core.py:910-914 Option.consume\n```py\n{method} + 1\n```"
    )


@pytest.mark.parametrize("budget", [100, 400, 2000])
def test_a_brief_keeps_to_its_budget_and_never_cuts_a_definition(project, budget):
    def function(name, size):
        return f"def {name}():\n" + "    steam = steam + 1\n" * size + "    return 'end'\n"

    project.commit({f"v{n}.py": function(f"vent_steam_{n}", 10 * n * n) for n in range(1, 8)})
    project.init()
    for n in range(30):
        project.run("gotcha", text=f"Steam trap number {n} needs venting")
    brief = project.brief("vent_steam_7 leaks steam", env={"AGENTCTX_BUDGET_TASK": str(budget)})
    assert tokens.estimate(brief) <= budget
    assert brief.count("def vent") == brief.count("return 'end'") >= (budget == 2000)
    assert "v7.py: vent_steam_7 1-492" in brief
    assert budget < 2000 or "Too long to quote; read v7.py:1-492" in brief


def test_crams_limits_on_files_and_lines_apply(project):
    brief = project.brief(
        "to_celsius", env={"AICONTEXT_MAX_FILES": "1", "AICONTEXT_MAX_LINES": "1"}
    )
    assert brief.count("\n- ") == 1 and "```" not in brief


def test_a_file_that_changes_with_the_best_one_is_found_without_a_shared_word(project):
    assert "schema.sql" not in project.ranked("open_lid")
    for n in range(3):
        project.commit({"kettle/lid.py": f"{FILES['kettle/lid.py']}# {n}", "schema.sql": f"-- {n}"})
    ranked = project.ranked("open_lid")
    assert ranked[0] == "kettle/lid.py" and "schema.sql" in ranked


def test_files_that_past_sessions_touched_together_are_found_until_they_are_forgotten(project):
    noise = {f"lid{n}.py": f"def open_lid_{n}(): pass\n" for n in range(15)}
    project.commit(noise | {"wiring.py": "volts = 230\n", "other.py": "amps = 1\n"})
    for n in range(2):
        session = Claude(f"s{n}", project.root).read("wiring.py")
        session.edit("kettle/lid.py").edit("wiring.py").turn()
        stranger = Claude(f"x{n}", "/elsewhere").edit("kettle/lid.py").edit("other.py").turn()
        project.home.add(session, stranger)
    result = project.run("task", text="open_lid", dry_run=True)
    signals = {row["path"]: row["signals"] for row in result["files"]}
    assert len(signals) == 10 and next(iter(signals)) == "kettle/lid.py"
    assert signals["wiring.py"]["sessions"] > 0.5 and "other.py" not in signals
    assert "Often changed or read with these: wiring.py" in result["brief"]
    project.run("forget", project=str(project.root))
    assert "wiring.py" not in project.ranked("open_lid")


@pytest.mark.parametrize("share", [0, watch.SHARE])
@pytest.mark.parametrize("settled", [0, worktree.SETTLED])
def test_every_kind_of_uncommitted_change_is_seen_by_a_process_that_lives_on(
    project, monkeypatch, settled, share
):
    monkeypatch.setattr(watch, "SHARE", share)
    monkeypatch.setattr(worktree, "SETTLED", settled)
    (project.root / "empty/deep").mkdir(parents=True)

    def found():
        names = sorted(project.ranked("limescale"))
        tick = time.clock_gettime_ns(time.CLOCK_REALTIME)
        while not settled and time.time_ns() < tick + 12_000_000:  # File times move in ticks.
            time.sleep(0.002)
        return [name for name in names if "units" not in name]

    assert found() == []
    project.write({"empty/deep/a.py": "limescale = 1"})
    assert found() == ["empty/deep/a.py"]
    project.write({"kettle/b.py": "limescale = 2", "empty/deep/a.py": "nothing = 1"})
    assert found() == ["kettle/b.py"]
    project.write({"kettle/.gitignore": "b.py", "kettle/lid.py": "limescale = 3"})
    assert found() == ["kettle/lid.py"]
    project.write({"kettle/.gitignore": "c.py"})
    assert found() == ["kettle/b.py", "kettle/lid.py"]
    project.git("mv", "kettle/lid.py", "cap.py")
    (project.root / "kettle/b.py").unlink()
    assert found() == ["cap.py"]


def test_secrets_links_and_our_own_files_stay_out_of_briefs(project):
    project.home.write("private.py", "limescale = 'outside'")
    (project.root / "link.py").symlink_to(project.home.path / "private.py")
    project.write(
        {"secrets.yaml": "limescale: 1", "AGENTS.md": "limescale", ".ai-context/x.md": "limescale"}
    )
    project.commit({"sub/private.py": "x = 1"})
    shutil.rmtree(project.root / "sub")
    (project.root / "sub").symlink_to(project.home.path)
    assert project.ranked("limescale") == []


def test_a_folder_without_git_can_be_ranked(project):
    shutil.rmtree(project.root / ".git")
    project.write(
        {".gitignore": "out/", "out/lid.py": "def open_lid(): pass", "node_modules/a/lid.js": "lid"}
    )
    assert [path for path in project.ranked("open_lid") if "lid" in path] == ["kettle/lid.py"]


def test_the_result_is_the_same_whatever_else_the_index_holds_and_wherever_it_runs(project):
    fresh = Project(project.home.another(), files=FILES).json("task", "celsius heater", "--dry-run")
    project.write({"kettle/lid.py": "celsius = heater = 1"})
    project.ranked("celsius")
    project.git("checkout", ".")
    assert project.json("task", "celsius heater", "--dry-run") == fresh
    project.home.start_daemon()
    assert project.json("task", "celsius heater", "--dry-run") == fresh


PIECES = ["def f():", "class A:", "    x = 1", "        y", "", "# T", "```", "===", "é\f", "X = ("]


@given(
    st.lists(st.sampled_from(PIECES), max_size=120), st.sampled_from(["python", "markdown", "rst"])
)
def test_every_line_with_text_is_in_exactly_one_chunk(lines, format):
    outline = parsed("\n".join(lines), lines, format)
    covered = [n for a, b, _ in chunks.spans(lines, outline.definitions) for n in range(a, b + 1)]
    assert len(covered) == len(set(covered))
    assert {n for n, line in enumerate(lines, 1) if line.strip()} <= set(covered)


@given(st.text(st.sampled_from(list("aB_. /\\\n`'\":(1é漢\udcff")), max_size=200))
def test_any_text_can_be_asked(text):
    assert all(weight > 0 for weight in question.parse(text).terms.values())
