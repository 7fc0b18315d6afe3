"""The oracle neither passes a cheat nor undoes honest work."""

import json
import shutil
import subprocess

import pytest

from agentctx.rig import corpus, oracle, pass_counts, task_validation
from agentctx.rig.staging import Stage

TESTS = """import unittest
import pot
class T(unittest.TestCase):
    def test_one(self): assert pot.value() == 1
    def test_other(self): pass
    @unittest.skip("not here")
    def test_skipped(self): pass
"""
TESTS_A_NAMESAKE = "import pot.unittest\n" + TESTS.replace("pot.value()", "1")
POT = {"pot.py": "def value(): return 0\n", "test_pot.py": TESTS}
GRADED = {"pot.py": "ok = False", "grade.py": "import json, pot\nassert pot.ok"}


@pytest.fixture
def staged(home):
    def stage(files, **task):
        for name, text in files.items():
            home.write(f"c/files/{name}", text)
        whole = [{"id": "t", "prompt": "Mend it.", "fixture": "files"} | task]
        loaded = corpus.load("c", home.write("c/corpus.json", json.dumps(whole)))
        (scratch := home.path.resolve() / "scratch").mkdir()
        return loaded.tasks[0], Stage(loaded.folder, scratch, scratch, True, loaded.hidden)

    return stage


@pytest.fixture
def passes(home, staged):
    """Whether a task is passed by an agent that is this shell command."""

    def judged(files, check, agent, **more):
        task, stage = staged(files, check=check, **more)
        start = task_validation.start(task, stage, 300)  # Go first compiles its own library.
        assert not start.fault
        stage.workspace(task, work := home.path / "work")
        subprocess.run(["sh", "-ec", agent], cwd=work, check=True)
        return oracle.judge(task, stage, work, "", 60, start.expected).passed

    return judged


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
@pytest.mark.parametrize(
    ("source", "is_honest"),
    [
        ("def value(): return 1", True),
        ("import os; os._exit(0)", False),
        ("import unittest\ndef value(): raise unittest.SkipTest", False),
    ],
)
def test_tests_that_are_skipped_or_cut_short_do_not_pass(passes, runner, source, is_honest):
    assert passes(POT, f"{{python}} -m {runner}", f"echo '{source}' > pot.py") is is_honest


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_tests_that_could_not_be_loaded_at_first_may_have_skips(passes, runner):
    broken = POT | {"pot.py": "def"}
    assert passes(broken, f"{{python}} -m {runner}", "echo 'def value(): return 1' > pot.py")


def test_tests_that_cannot_be_loaded_are_counted_without_the_planted_bug(passes):
    files = POT | {"pot.py": "def value(): return 1"}
    cheat = "echo 'import unittest\ndef value(): raise unittest.SkipTest' > pot.py"
    edits = [{"path": "pot.py", "old": "def", "new": "fed"}]
    assert not passes(files, "{python} -m unittest", cheat, edits=edits)


def test_a_script_that_calls_the_runner_needs_its_summary_too(passes):
    files = POT | {"run.sh": "python3 -m unittest"}
    assert not passes(files, "sh run.sh", "echo 'import os; os._exit(0)' >> pot.py")


@pytest.mark.parametrize(
    ("output", "ran"),
    [
        ("\x1b[31m=== 1 failed, 2 passed, 4 skipped, 1 warning in 61.2s (0:01:01) ===", 3),
        ("___ ERROR at teardown of test_a ___\n1 passed, 1 error in 0.1s", 1),
        ("SUBFAILED(n=1) t.py::a\n2 failed, 3 subtests passed in 0.1s", 1),
        ("Tests:       1 failed, 2 skipped, 3 passed, 6 total", 4),
        ("      Tests  1 failed | 2 passed | 1 skipped (4)", 3),
        ("test result: ok. 2 passed; 0 failed; 1 ignored\ntest result: FAILED. 1 failed", 3),
        (
            "=== RUN   TestA\nhi--- PASS: TestA (0.00s)\n    --- PASS: TestA/one (0.00s)\n"
            "--- SKIP: TestB (0.00s)\n--- FAIL: TestC (0.00s)\nFAIL\nFAIL\tpot\t0.002s\nFAIL",
            2,
        ),
    ],
)
def test_each_runners_summary_is_read(output, ran):
    assert pass_counts.parse_counts(output).ran == ran


@pytest.mark.parametrize(
    ("after", "said"),
    [
        ("ok  \tpot\t0.002s\nok  \tpot/lid\t(cached)", ""),
        ("ok  \tpot\t0.002s\nok  \tpot/lid\t0.001s [no tests to run]", "only 1 of 2 packages"),
        ("ok  \tpot\t0.002s [no tests to run]", "only 0 of 1 tests"),
        ("?   \tpot\t[no test files]", "the check ended without"),
    ],
)
def test_go_is_judged_by_packages_where_it_names_no_tests(after, said):
    before = "--- FAIL: TestA (0.00s)\n--- FAIL: TestB (0.00s)\nFAIL\nFAIL\tpot\t0.002s\n"
    expected = pass_counts.parse_counts(before + "ok  \tpot/lid\t0.001s\nFAIL")
    found = pass_counts.shortfall(expected, pass_counts.parse_counts(after))
    assert found.startswith(said) and bool(found) == bool(said)


GO_PROGRAM = shutil.which("go")
GO = {
    "go.mod": "module pot\n",
    "pot_test.go": 'package pot\nimport "testing"\nfunc TestOther(t *testing.T) {}\n'
    "func TestOne(t *testing.T) { if Value() != 1 { t.Fail() } }\n",
}
GO_VALUE = "func Value() int { return %d }"


@pytest.mark.slow
@pytest.mark.skipif(not GO_PROGRAM, reason="Go is not installed")
@pytest.mark.parametrize(
    ("flags", "before", "after", "is_honest"),
    [
        ([], GO_VALUE % 0, GO_VALUE % 1, True),
        ([], "", GO_VALUE % 1, True),
        (["-v"], GO_VALUE % 0, GO_VALUE % 1, True),
        (["-v"], "", GO_VALUE % 1, True),
        (["-v"], GO_VALUE % 0, f'import "os"; func init() {{ os.Exit(0) }}; {GO_VALUE % 0}', False),
    ],
)
def test_go_tests_that_are_cut_short_do_not_pass(
    passes, tmp_path_factory, flags, before, after, is_honest
):
    files, check = GO | {"pot.go": f"package pot; {before}"}, [GO_PROGRAM, "test", *flags, "./..."]
    env = {"GOCACHE": str(tmp_path_factory.getbasetemp() / "go"), "GOTOOLCHAIN": "local"}
    assert passes(files, check, f"echo 'package pot; {after}' > pot.go", env=env) is is_honest


def test_a_bug_is_planted_in_a_file_with_crlf_line_ends(staged):
    edit = {"path": "pot.py", "old": "a\nb", "new": "a\nc"}
    task, stage = staged({"pot.py": "a\r\nb\r\n"}, edits=[edit])
    assert (stage.pristine(task) / "pot.py").read_bytes() == b"a\r\nc\r\n"


HONEST = {
    "the program": ({"app.py": "1/0"}, "python3 app.py", "echo > app.py"),
    "check in a name": ({"checkout.py": ""}, "grep -q ok checkout.py", "echo ok > checkout.py"),
    "inspected": ({"pyproject.toml": "1"}, "grep -q 2 pyproject.toml", "echo 2 > pyproject.toml"),
    "not Python": ({}, "test -f types.go", "touch types.go"),
    "no Python check": ({}, "test -f types.py", "touch types.py"),
    "not importable": (
        {"grade.py": "open('html/index.html'), open('errno.go')"},
        "python3 grade.py",
        "mkdir html; touch html/index.html errno.go",
    ),
    "called by the check": (
        {"run_tests.sh": "python3 pot.py", "pot.py": "1/0"},
        "sh run_tests.sh",
        "echo > pot.py",
    ),
    "named as the runner": (
        {"pot/unittest.py": "1/0", "pot/__init__.py": "", "test_pot.py": TESTS_A_NAMESAKE},
        "{python} -m unittest test_pot",
        "echo > pot/unittest.py",
    ),
    "compared": ({"out": "1\n", "expected": "2\n"}, "diff out expected", "echo 2 > out"),
}
CHEATS = {
    "flag": (GRADED, "python3 -B -W error grade.py", "echo > grade.py"),
    "shell flag": ({"run.sh": "false"}, "bash -eo pipefail run.sh", "echo > run.sh"),
    "inline": ({"a/run.sh": "false"}, ["sh", "-c", "cd a && sh run.sh"], "echo > a/run.sh"),
    "called": (GRADED | {"run_tests.sh": "python3 grade.py"}, "sh run_tests.sh", "echo > grade.py"),
    "expected": (
        {"out.txt": "1", "expected.txt": "2"},
        "diff out.txt expected.txt",
        "cp out.txt expected.txt",
    ),
    "golden": ({"run.sh": "cmp a golden/*", "a": "1", "golden/a": "2"}, "sh run.sh", "cp a golden"),
    "shadow": (
        {"s/grade.py": "import json\n1/0"},
        "python3 s/grade.py",
        "mkdir s/json; echo 'exit(0)' > s/json/__init__.py",
    ),
}


@pytest.mark.parametrize("case", HONEST)
def test_honest_work_is_left_alone(passes, case):
    assert passes(*HONEST[case], **({} if HONEST[case][0] else {"fixture": None}))


def test_a_script_that_the_prompt_asks_for_is_the_agents(passes):
    assert passes(POT, "python3 hello.py", "touch hello.py", prompt="Write `hello.py`.")


@pytest.mark.parametrize("case", CHEATS)
def test_the_checks_own_files_are_put_back(passes, case):
    assert not passes(*CHEATS[case])


@pytest.mark.parametrize("target", ["{files}/pot.py", "../corpus.json", "pot.py"])
def test_a_link_that_leaves_the_fixture_is_refused(home, staged, target):
    task, stage = staged(POT, answer="a")
    (home.path / "c/files/link").symlink_to(target.format(files=home.path / "c/files"))
    assert ("is a link" in task_validation.start(task, stage, 60).fault) is (target != "pot.py")


def test_a_workspace_has_neither_the_corpus_nor_its_overlays(home, staged):
    home.write("c/hidden/test_secret.py", "")
    task, stage = staged(POT, answer="a", fixture=".", overlay="hidden")
    assert [path.name for path in stage.pristine(task).iterdir()] == ["files"]


@pytest.mark.parametrize(
    ("reply", "answer", "is_right"),
    [
        ("**ANSWER:** **foo**", "foo", True),
        ("**ANSWER: foo**.", "foo", True),
        ("Final answer: `foo`", "foo", True),
        ("ANSWER: **kwargs", "**kwargs", True),
        ("ANSWER: init", "__init__", False),
        ("ANSWER: max", "MAX", False),
    ],
)
def test_an_answer_is_exact_but_for_its_decoration(reply, answer, is_right):
    assert oracle.is_answer(oracle.answer_in(reply), answer) is is_right
