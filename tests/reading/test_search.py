import gzip
import random
import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentctx.reading.search import hits, patterns, ripgrep, worker
from agentctx.reading.search.query import Query
from tests.support.agent import Agent
from tests.support.project import Project

needs_ripgrep = pytest.mark.skipif(not shutil.which("rg"), reason="ripgrep is not installed")
TEXT = "a_b = Tea(1)\ncafé tea\n\n  x-y [z]\tend\n"
FILES = {
    "plain.txt": TEXT.replace("é", "e"),
    "crlf.txt": TEXT.replace("é", "e").replace("\n", "\r\n"),
    "-latin.txt": TEXT.encode("latin-1"),
    "wide.txt": TEXT.encode("utf-16"),
    ".hidden/mark.txt": TEXT.encode("utf-8-sig"),
    "other.txt": "b\nab",
}


def test_definitions_come_first_and_the_rest_is_counted(project):
    project.write(
        {
            "a/Use.java": "class Use {\n  void f() { toCelsius(); }\n"
            "  int toCelsius() { return 1; }\n}"
        }
    )
    project.write({"a/many.py": "to_celsius(1)\n" * 100})
    lines = project.cli("search", "(?i)to_?celsius", "--limit", "14").stdout.splitlines()
    assert lines[:2] == [
        "a/Use.java:3: int toCelsius() { return 1; }",
        "kettle/units.py:4: def to_celsius(degrees):",
    ]
    assert "kettle/lid.py:5: hinge = to_celsius(steam)" in lines and len(lines) == 15
    assert lines[-1].startswith("[93 more hits in 1 file, most in a/many.py (93)")


def test_build_output_comes_after_every_real_caller(project):
    made = "export function brew() {}\n"
    project.write({"dist/pot.js": made, "lib/pot.js": made, "src/pot.ts": made})
    project.write({"src/cup.ts": "brew();\n" * 8})
    paths = [line.split(":")[0] for line in project.cli("search", "brew").stdout.splitlines()]
    assert paths == ["src/pot.ts", *["src/cup.ts"] * 8, "dist/pot.js", "lib/pot.js"]


def test_an_agent_gets_context_lines_files_and_counts(project):
    project.write(
        {"a.go": "1\n\ttea\n3\ntea\n5\n6\n7\n8\ntea\n", "b/c_test.go": "tea", "d.ts": "tea"}
    )
    agent = Agent(project.home, cwd=project.root)

    def search(**more):
        return agent.call("search_smart", pattern=r"\btea$", **more).splitlines()

    around = ["a.go", "1-1", "2:\ttea", "3-3", "4:tea", "5-5", "--", "8-8", "9:tea"]
    assert search(context=1, type="go") == [*around, "", "b/c_test.go", "1:tea"]
    assert search(after=2, root="a.go", limit=1)[:-1] == ["a.go", *around[2:5]]
    assert search(output="files", glob="*.{go,ts} !*_test.go") == ["a.go", "d.ts"]
    counts = ["a.go:3", "b/c_test.go:1", "[4 hits in 2 files.]"]
    assert search(output="count", type="go") == counts
    assert "0 to 1,000 lines" in agent.call("search_smart", True, pattern="tea", before=-1)


def test_a_pattern_with_a_line_break_matches_across_lines(project):
    project.write({"a.txt": "pot\r\nlid\r\npot\r\n"})
    assert project.run("search", pattern=r"pot\nlid")["text"] == "a.txt:1: pot\na.txt:2: lid"
    assert not any(map(patterns.spans_lines, [r"[^\n]+", r"a\\n", r"\(?s\)", "(?i)s"]))


def test_context_that_does_not_fit_is_cut_and_says_so(project):
    project.write({"a.txt": f"{'hay ' * 30}\n" * 900 + "needle\n"})
    text = project.run("search", pattern="needle", before=900)["text"]
    assert "\n901:needle\n[That is all" in text and 20_000 < len(text) < 26_000


@pytest.mark.parametrize(
    ("pattern", "glob", "hint"),
    [
        ("func (s *Store) Save", "", r"1 hit in 1 file: func \(s \*Store\) Save"),
        (r"Save\|Load", "", "2 hits in 1 file: Save|Load"),
        (r"\<Lo\(a\)d\>", "", r"1 hit in 1 file: \bLo(a)d\b"),
        ('"Save"', "", "1 hit in 1 file: Save"),
        ("SAVE", "", "1 hit in 1 file: (?i)SAVE"),
        ("Save", "*.py", "Without the glob *.py, the pattern has 1 hit in 1 file."),
        ("Sove", "", "has none either."),
    ],
)
def test_no_hits_come_with_a_pattern_that_has_some(tmp_path, pattern, glob, hint):
    (tmp_path / "a.go").write_text("func (s *Store) Save() {}\nLoad()\n")
    found = worker.run(tmp_path, ["a.go"], Query(pattern, glob=glob), "")
    assert found.text.endswith(hint) and found.hits == 0


@needs_ripgrep
def test_globs_and_types_select_what_they_do_for_ripgrep(project):
    chance, folders = random.Random(1), ["", "a/", "a/b/", "b/a/", "b/c.go/"]
    project.write({f + name: "" for f in folders for name in ("x.go", "x_test.go", "y.tsx")})

    def listed(*options):
        command = ["rg", "--no-config", "--files", *options, "-g", "!.*"]
        return sorted(
            subprocess.run(command, cwd=project.root, capture_output=True, text=True).stdout.split()
        )

    everything = listed()
    for _ in range(60):
        steps = chance.choices(["a", "b", "*", "**", "{a,b}"], k=chance.randrange(3))
        end = chance.choice(["*.go", "x*", "*.{go,tsx}", "**", "?.go", "a", "[xy].*"])
        glob = chance.choice(["", "!"]) + "/".join([*steps, end])
        assert Query("", glob=glob).selected(everything) == listed("-g", glob), glob
    for name in ("go", "ts", "py", "md"):
        assert Query("", type=name).selected(everything) == listed("-t", name)


def test_ignored_and_binary_files_are_skipped_unless_their_folder_is_named(project):
    project.write(
        {".gitignore": "out/\n", "out/a.py": "needle", "new.py": "needle", "a.bin": b"\0needle"}
    )
    project.write({"big.log": "hay\n" * 600_000 + f"{'x' * 500} needle {'y' * 500}\n"})
    Project(project.home, project.root / "inner", {"b.py": "needle"})
    found = project.cli("search", "needle").stdout.splitlines()
    assert [line.partition(": ")[0] for line in found] == [
        "inner/b.py:1",
        "new.py:1",
        "big.log:600001",
    ]
    assert "x needle y" in found[2] and len(found[2]) < 250
    assert project.cli("search", "needle", "out").stdout == "out/a.py:1: needle\n"
    assert project.json("search", "needle", "kettle")["hits"] == 0


def test_a_very_long_line_and_a_packed_log_are_searched_to_their_ends(project):
    project.write({"a.json": "x" * 3_000_000 + "needle", "b.log.gz": gzip.compress(b"needle")})
    assert project.json("search", ".*needle.*")["hits"] == 2


@pytest.mark.parametrize(
    ("pattern", "why"),
    [("f(x", r"use: f\(x"), ("(a+)+$", "took over 2 s"), ("a" * 2001, "2,000")],
    ids=range(3),
)
def test_a_bad_or_runaway_pattern_gets_a_clear_error(project, pattern, why):
    project.write({"a.txt": "a" * 50 + "b"})
    assert why in project.cli("search", pattern, code=2).stderr


@needs_ripgrep
def test_the_command_gives_the_same_with_ripgrep_and_without(project):
    project.write(FILES)
    (project.home.path / "bin").mkdir()
    (project.home.path / "bin/git").symlink_to(shutil.which("git"))
    assert ripgrep.candidates(project.root, ["other.txt", "plain.txt"], "tea$") == ["plain.txt"]
    for pattern, count in (("caf. tea$", 5), (r"(?<=a)_[[:alpha:]]\b", 5)):
        found = project.json("search", pattern)
        assert found == project.json(
            "search", pattern, env={"PATH": str(project.home.path / "bin")}
        )
        assert found["hits"] == count
    for asked in (["tea", "-C1", "-g", "*.txt"], ["tea", "-c"], ["Tea(1)"], [r"tea\n\n"], ["END"]):
        without = project.json("search", *asked, env={"PATH": str(project.home.path / "bin")})
        assert project.json("search", *asked) == without


ATOMS = (
    r"a b tea Tea . * + ? ^ $ | ( ) (?i) \b \w \s \d \. \< [a-c] [^a] [[] {2} {,2} - & ~ # \B \Z é"
)


@needs_ripgrep
def test_ripgrep_never_rules_out_a_file_that_has_a_hit(project):
    project.write(FILES)

    @settings(max_examples=300)
    @given(
        st.lists(st.sampled_from(ATOMS.split()), min_size=1, max_size=4)
        .map("".join)
        .filter(patterns.is_portable)
    )
    def holds(pattern):
        try:
            expression = re.compile(pattern)
        except re.error:
            return
        for name in FILES.keys() - ripgrep.candidates(project.root, list(FILES), pattern):
            assert not any(map(expression.search, next(hits.blocks(project.root / name))))

    holds()
