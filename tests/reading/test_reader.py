import gzip
import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentctx.daemon.mcp.tools.tool import LONGEST
from agentctx.reading import policy
from agentctx.reading.languages import language_of
from agentctx.reading.outline import outline
from agentctx.reading.reader import Reader
from tests.support.agent import Agent

FILLER = "".join(
    f"    def step_{n}(self):\n        x = {n}\n        return x\n\n" for n in range(400)
)
METHOD = "    def brew(self):\n        # Café\n        return json.dumps(steep(self))"
IMPORTS = "import json\nimport os\nfrom tea import (\n    pour,\n    steep,\n)\n"
SOURCE = f"{IMPORTS}\n\nclass Pot:\n{FILLER}{METHOD}\n"
OUTLINED = sorted(p for p in Path(__file__).with_name("outlines").iterdir() if language_of(p.stem))


def read(project, name, text=None, **params):
    project.write({name: text} if text is not None else {})
    return project.run("read", path=name, **params)


def shown(view):
    """The numbered lines of a view."""
    found, numbers = {}, iter(())
    for line in view.split("\n"):
        if (number := next(numbers, None)) is not None:
            found[number] = line
        elif header := re.fullmatch(r"\[lines? (\d+)-?(\d*)\]", line):
            numbers = iter(range(int(header[1]), int(header[2] or header[1]) + 1))
    return found


def only(strategy, **settings):
    return policy.Policy((policy.Rule(strategy, **settings),))


def test_extract_gives_the_method_its_class_and_the_imports_that_it_uses(project):
    text = read(project, "pot.py", SOURCE, query="how does brew work?")["text"]
    imports = "[line 1]\nimport json\n"
    assert text.startswith(imports) and "    steep,\n)" in text and "class Pot:" in text
    assert f"[lines 1610-1612]\n{METHOD}\n[Left out: " in text
    assert "def step" not in text and "import os" not in text
    assert project.cli("read", "pot.py", "--query", "how does brew work?").stdout == f"{text}\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("asked", [{"query": "café"}, {}, {"lines": "1610-"}], ids=str)
def test_a_file_reads_the_same_however_it_was_saved(project, encoding, asked):
    saved = SOURCE.replace("\n", "\r\n").encode(encoding)
    assert read(project, "a b.py", saved, **asked) == read(project, "é.py", SOURCE, **asked)


def test_bytes_that_are_not_utf8_are_marked_and_explained(project):
    text = read(project, "a.py", b"drink = 'caf\xe9'\n")["text"]
    assert text.startswith("drink = 'caf\ufffd'\n") and "not UTF-8" in text


@pytest.mark.parametrize("fixture", OUTLINED, ids=lambda path: path.name)
def test_every_language_has_a_skeleton_and_extracts(home, fixture):
    text = fixture.read_text() + "\n" * 9000
    last = outline(text, language_of(fixture.stem)).definitions[-1]
    with home.write(fixture.stem, text).open("rb") as file:
        reader = Reader(file, file.name, fixture.stem)
    assert text.split("\n")[last.line - 1][:100] in reader.view(only("skeleton")).text
    assert (
        set(range(last.start, last.end + 1))
        <= shown(reader.view(only("extract"), last.name).text).keys()
    )


SETTINGS = {f"area{n}": {"limit": n, "names": [f"name-{n}"] * 9} for n in range(150)}
KEYED = {
    "a.json": json.dumps({"services": SETTINGS}, indent=2),
    "crammed.json": json.dumps({"services": SETTINGS}),
    "a.yaml": "services:\n"
    + "".join(
        f"  {k}:\n    about: |\n      no: key\n    names:\n" + f"    - {v['names'][0]}\n" * 5
        for k, v in SETTINGS.items()
    ),
    "a.toml": "".join(f"[services.{k}]\nnames = {v['names']}\n\n" for k, v in SETTINGS.items()),
    "a.md": "".join(
        f"## {k}\n\n```\n# no heading\n```\n{' '.join(v['names'])}\n\n" for k, v in SETTINGS.items()
    ),
    "a.ipynb": json.dumps(
        {
            "cells": [
                {
                    "cell_type": "code",
                    "source": [f"def {k}():\n", f"    return {v['names']}"],
                    "outputs": [{"data": {"image/png": "A" * 30_000}}],
                }
                for k, v in SETTINGS.items()
            ]
        }
    ),
}


@pytest.mark.parametrize("name", KEYED)
def test_documents_and_data_are_read_by_section_or_key(project, name):
    found = read(project, name, KEYED[name], query="services.area77")
    assert found["strategy"] == "extract" and "name-77" in found["text"]
    assert len(found["text"]) < len(KEYED[name]) / 3 and "AAAA" not in found["text"]
    listed = read(project, name)
    assert listed["strategy"] == "skeleton" and "no heading" not in listed["text"]
    (span,) = re.findall(r"^(\d+-\d+): .*area7\b", listed["text"], re.M)
    assert set(re.findall(r"name-\d+", read(project, name, lines=span)["text"])) == {"name-7"}


def test_the_default_policy_chooses_by_kind_size_and_question(project):
    rows = "".join(f"{n},kettle,{n * 7919}\n" for n in range(3000))
    log = "INFO fine\n" * 3000 + "ERROR boiled dry\n" + "INFO fine\n" * 100
    project.write({"a.csv": rows, "a.log": log, "a.py": SOURCE, "empty.py": ""})
    project.write({"a.md": "".join(f"## Version 8.1.{n}\n\nA change.\n\n" for n in range(900))})
    project.write({"b.md": f"# Terms\n{'Lorem ipsum. ' * 900}So the refund window is a week.\n"})
    cases = [
        ("README.md", "descaling", "full", "Use vinegar"),
        ("empty.py", "anything", "full", ""),
        ("a.py", "", "skeleton", "10-12:     def step_0(self):"),
        ("a.py", "zebra", "skeleton", "Nothing matches"),
        ("a.csv", "", "head", "[lines 1-60]\n0,kettle,0\n"),
        ("a.csv", str(2500 * 7919), "grep_window", "[lines 2498-2504]"),
        ("a.log", "", "log_tail", "ERROR boiled dry"),
        ("a.log", "why did it fail? It was fine", "log_tail", "ERROR boiled dry"),
        ("a.md", "what changed in 8.1.77", "extract", "## Version 8.1.77"),
        ("b.md", "refund window", "extract", "the refund window is a week"),
    ]
    for name, query, strategy, part in cases:
        found = read(project, name, query=query)
        assert (found["strategy"], part in found["text"]) == (strategy, True), name
    assert project.cli("read", "README.md").stdout == (project.root / "README.md").read_text()


@pytest.mark.parametrize("name", ["a.py", "large.txt", "packed.log.gz"])
def test_following_the_hints_gives_every_line_of_a_long_file(project, name, monkeypatch):
    monkeypatch.setattr("agentctx.reading.kinds.LARGEST", 100_000)
    text = SOURCE if name == "a.py" else SOURCE + "x" * 60_000 + "\nlast\n"
    project.write({name: gzip.compress(text.encode()) if name.endswith("gz") else text * 2})
    view, lines = read(project, name, full=True)["text"], {}
    while True:
        assert len(view) <= LONGEST
        for number, line in shown(view).items():
            lines[number] = lines.get(number, "").removesuffix(" [...]") + line
        if not (hint := re.search(r'Go on with lines="(.*)"', view)):
            break
        view = read(project, name, lines=hint[1])["text"]
    expected = (text if name.endswith("gz") else text * 2).splitlines()
    assert list(lines.values()) == expected
    assert "def brew" in read(project, name, query="brew")["text"]


@pytest.mark.parametrize(
    ("lines", "why"), [("9-3", "not a range"), ("x", "not a range"), ("9999", "1,612 lines")]
)
def test_a_wrong_range_is_explained(project, lines, why):
    project.write({"a.py": SOURCE})
    assert why in project.cli("read", "a.py", "--lines", lines, code=2).stderr


PIECES = [
    "def tea():",
    "class A:",
    "    x = 'tea'",
    "import os",
    "",
    "# T",
    "k: v",
    "- a: {",
    "[t]",
    '"k": [',
    "]",
    "é" * 2500,
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=90),
    st.sampled_from(["py", "md", "json", "yaml", "toml", "ipynb", "csv"]),
    st.sampled_from(["extract", "skeleton", "grep_window", "head", "full"]),
    st.sampled_from(["", "tea", "A.tea os", "?"]),
)
def test_a_view_is_verbatim_and_never_longer_than_the_file(
    tmp_path, lines, ending, strategy, query
):
    text = "\n".join(lines)
    (path := tmp_path / f"a.{ending}").write_text(text)
    with path.open("rb") as file:
        view = Reader(file, str(path), path.name).view(only(strategy, at_least=600), query).text
    assert len(view) <= len(text)
    assert view == text or view.endswith("]")
    for number, line in shown(view).items():
        assert line == lines[number - 1] or (len(lines[number - 1]) == 2500 and "[...]" in line)


def test_gotchas_about_the_file_or_a_symbol_that_is_shown_come_with_it(project):
    project.init().write({"pot.py": SOURCE})
    for text, about in (
        ("Scalds", "pot.py"),
        ("Stains", "Pot.brew"),
        ("Slips", "step_3"),
        ("No", "lid.py"),
    ):
        project.run("gotcha", text=text, about=about)
    text = read(project, "pot.py", query="brew")["text"]
    assert sorted(re.findall(r"\[GOTCHA-\d+\] (\w+)", text)) == ["Scalds", "Stains"]


@pytest.mark.parametrize("place", [":44", ":44:7:", "#L44", "(44,7)", ":41-51", "::brew"])
def test_a_place_is_read_as_tools_print_it_and_by_the_files_name_alone(project, place):
    filler = "".join(f"LIMIT_{n} = {'1' * 90}\n" for n in range(40))
    body = "def brew():\n" + "    boil()\n" * 10
    project.write({"a/b/pot.py": filler + body + filler})
    text = read(project, f"pot.py{place}")["text"]
    assert text.startswith("[a/b/pot.py]\n") and f"[lines 41-51]\n{body}" in text


def test_a_name_that_several_files_have_gets_their_paths(project):
    project.write({"tests/pot.py": "", "a/b/pot.py": "1\n" * 99, "a/teapot.py": "", "x:3": "odd"})
    said = project.cli("read", "pot.py:3", code=2).stderr
    assert "2 files are called pot.py: a/b/pot.py, tests/pot.py." in said
    assert "[lines 25-75]" in read(project, "b/pot.py:50")["text"]
    assert read(project, "x:3")["text"] == "odd"
    assert "has no line 100" in project.cli("read", "b/pot.py:100", code=2).stderr


def test_outside_the_repository_only_an_agents_own_saved_output_is_read(project, tmp_path):
    home, log = project.home, "ERROR boiled dry\n"
    saved = home.write(".claude/projects/-app/s1/tool-results/b1.txt", log)
    others = home.write(".local/share/opencode/tool-output/tool_1", log)
    transcript = home.write(".claude/projects/-app/s1.jsonl", log)
    (link := saved.with_name("link.txt")).symlink_to(transcript)
    (saved.parents[2] / "s2").mkdir()
    (moved := saved.parents[2] / "s2/tool-results").symlink_to(transcript.parent)
    (task := tmp_path / "claude-7/-app/s1/tasks/b2.output").parent.mkdir(parents=True)
    task.write_text(log)
    hello = {"io.modelcontextprotocol/clientInfo": {"name": "claude-code", "version": "2"}}
    agent = Agent(home, stateless=True, cwd=project.root, env={"TMPDIR": str(tmp_path)})
    for tool in ("log_smart", "read_smart"):
        for path in (saved, task):
            assert agent.call(tool, meta=hello, path=str(path)) == log
        for path in (others, transcript, link, moved / "s1.jsonl", saved.parent):
            assert "outside the repository" in agent.call(tool, True, hello, path=str(path))
    assert project.cli("log", str(others)).stdout == log


@pytest.mark.parametrize("tool", ["read_smart", "log_smart", "search_smart"])
def test_the_tools_stay_inside_the_repository_and_away_from_secrets(project, tool):
    home = project.home
    key = "-----BEGIN OPENSSH PRIVATE KEY-----\nhidden\n"
    home.write("outside/a.txt", "hidden")
    project.write(
        {".env": "hidden", "ci/id_rsa": "hidden", "innocent.txt": key, ".env.example": "open"}
    )
    project.write({"picture.png": b"\x89PNG\0\0\0hidden"})
    project.write({"a.env.bak": "hidden", "both.crt": f"-----END CERTIFICATE-----\n{key}"})
    (project.root / "out").symlink_to(home.path / "outside")
    (project.root / "alias.txt").symlink_to(".env")
    (project.root / "zero").symlink_to("/dev/zero")
    os.mkfifo(project.root / "pipe")
    agent = Agent(home, cwd=project.root)

    def call(path, failing=False):
        given = (
            {"root": path, "pattern": "hidden|open$"} if tool == "search_smart" else {"path": path}
        )
        return agent.call(tool, failing, **given)

    refusals = {
        "outside": [
            "../outside/a.txt",
            str(home.path / "outside/a.txt"),
            "~/outside/a.txt",
            "out/a.txt",
            "zero",
        ],
        "inside .git": [".git/config", "kettle/../.git/HEAD"],
        "credentials": [".env", "alias.txt", "ci/id_rsa", "innocent.txt", "a.env.bak", "both.crt"],
        "pipe, socket or device": ["pipe"],
        "No such file": ["absent.py"],
    }
    for why, paths in refusals.items():
        assert all(why in call(path, failing=True) for path in paths), why
    if tool == "search_smart":
        assert call(".") == ".env.example:1: open"
    else:
        assert "binary" in call("picture.png", failing=True)
    project.write({".ai-context/config.toml": '[reading]\nroots = ["/"]\nallow_secrets = ["*"]'})
    assert "credentials" in call(".env", failing=True) and "outside" in call(
        "out/a.txt", failing=True
    )
    home.configure('[reading]\nroots = ["~/outside"]\nallow_secrets = [".env"]')
    assert "hidden" in call(".env") and "hidden" in call("out/a.txt")
    assert "credentials" in call("ci/id_rsa", failing=True)


def test_an_agent_started_in_the_home_folder_cannot_read_its_settings(home):
    home.write(".claude/settings.json", "{}")
    home.write("notes.txt", "mine")
    assert home.cli("read", "notes.txt").stdout == "mine"
    home.cli("read", ".claude/settings.json", code=1)
    home.cli("read", "/etc/passwd", cwd="/", code=1)


def test_a_files_escapes_do_not_reach_the_terminal(project):
    project.write({"a.txt": "\x1b]0;title\x07\tx\n", "b.log": "\x1b[31mERROR\x1b[0m bad\x08\n"})
    assert project.cli("read", "a.txt").stdout == "\ufffd]0;title\ufffd\tx\n"
    assert project.cli("log", "b.log").stdout.startswith("ERROR bad")


@pytest.mark.parametrize("hole", [10, 100_000])
def test_a_log_that_was_truncated_in_use_is_read(project, hole):
    project.write({"a.log": b"\0" * hole + b"ERROR boiled dry\nINFO fine\n"})
    for args in (["log", "a.log"], ["read", "a.log", "--lines", "1"], ["search", "boiled"]):
        assert "ERROR boiled dry" in project.cli(*args).stdout
