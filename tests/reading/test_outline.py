import ast
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import agentctx
from agentctx.reading.languages import NAMES, language_of, language_of_script
from agentctx.reading.outline import outline

# Each file has source code, this rule, and the outline that the code should give.
RULE = "======== kind name: start line head end\n"
SAMPLES = {
    path.stem: path.read_text().split(RULE)
    for path in sorted(Path(__file__).with_name("outlines").glob("*.txt"))
}


def described(found):
    lines, depths = [], {-1: -1}
    for index, each in enumerate(found.definitions):
        depths[index] = depths[each.parent] + 1
        place = f"{each.start} {each.line} {each.head} {each.end}"
        lines.append(f"{'  ' * depths[index]}{each.kind} {each.name}: {place}")
    for each in found.imports:
        names = f"({' '.join(each.members)}) as ({' '.join(each.binds)})"
        lines.append(f"import {each.module} {names}: {each.start} {each.end}")
    lines += [f"summary {found.summary}"] * bool(found.summary)
    lines += ["runnable"] * found.runnable + ["broken"] * found.broken
    return "".join(f"{line}\n" for line in lines)


def names(text, language):
    return [each.name for each in outline(text, language).definitions]


def assert_well_formed(text, language):
    found, count = outline(text, language), text.count("\n") + 1
    for index, each in enumerate(found.definitions):
        assert each.name and "\n" not in each.name
        assert 1 <= each.start <= each.line <= each.head <= each.end <= count
        assert -1 <= each.parent < index
        if each.parent >= 0:
            parent = found.definitions[each.parent]
            assert parent.start <= each.start and each.end <= parent.end
    assert all(each.module and 1 <= each.start <= each.end <= count for each in found.imports)
    assert len(found.summary) <= 100 and "\n" not in found.summary
    described(found).encode()


@pytest.mark.parametrize("name", SAMPLES)
def test_each_language_gives_exactly_its_outline(name):
    source, expected = SAMPLES[name]
    assert described(outline(source, language_of(name))) == expected


def test_every_grammar_has_a_sample():
    assert {language_of(name) for name in SAMPLES} == set(NAMES) - {"tsx"}


def test_tsx_is_typescript_with_markup():
    found = outline("export const Page = (p: Props) => <div>{p.title}</div>;\n", "tsx")
    assert described(found) == "function Page: 1 1 1 1\n"


SUITE = """\
describe("Cart v1.2, empty", () => {
  const cart = make();
  function fill() {}
  // Why.
  it.skip('adds', async function () {
    t.test(`in ${place}`, { timeout: 5 }, (t) => {});
  });
  test.each([1, 2])(
    "takes %d",
    (n) => {},
  );
});
pattern.test("text"); context.on("close", () => {}); items("all", () => {}); it("is to do");
"""


@pytest.mark.parametrize("language", ["javascript", "typescript", "tsx"])
def test_tests_and_their_groups_are_sections_with_their_titles(language):
    assert described(outline(SUITE, language)) == (
        "section Cart v1.2, empty: 1 1 1 12\n"
        "  function fill: 3 3 3 3\n"
        "  section adds: 4 5 5 7\n"
        "    section in ${place}: 6 6 6 6\n"
        "  section takes %d: 8 9 10 11\n"
    )


def test_a_test_is_read_and_quoted_by_its_title_but_is_no_symbol(project):
    body = "  check();\n" * 9
    cases = "".join(f"test('case {n}', () => {{\n{body}}});\n" for n in range(99))
    project.commit({"cart.test.js": f"{cases}it('rounds prices', () => {{\n  round();\n}});\n"})
    assert "1090-1092: it('rounds prices'" in project.run("read", path="cart.test.js")["text"]
    assert "### cart.test.js:1090-1092 rounds prices" in project.brief("fix the test of rounding")
    assert not project.run("symbols", query="cart")["text"]


def test_python_has_the_functions_and_classes_that_ast_finds():
    for path in Path(agentctx.__file__).parent.rglob("*.py"):
        text = path.read_text()
        expected = [
            (node.lineno, node.name, node.end_lineno)
            for node in ast.walk(ast.parse(text))
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        ]
        found = [each for each in outline(text, "python").definitions if each.kind != "constant"]
        assert [(each.line, each.short, each.end) for each in found] == sorted(expected), path


@pytest.mark.parametrize(
    ("path", "language"),
    [
        ("src/App.TSX", "tsx"),
        ("types/a.d.mts", "typescript"),
        ("list.h", "cpp"),
        ("ci/Rakefile", "ruby"),
        ("main.tf", "plain"),
        ("README.md", ""),
        ("a.py/go", ""),
        (".c", ""),
    ],
)
def test_a_path_tells_its_language(path, language):
    assert language_of(path) == language


@pytest.mark.parametrize(
    ("line", "language"),
    [
        ("#!/usr/bin/python3.11 -u", "python"),
        ("#!/usr/bin/env -S DEBUG=1 node --trace", "javascript"),
        ("#! /bin/sh", "shell"),
        ("#!/usr/bin/perl", "plain"),
        ("#!", ""),
        ("# python", ""),
    ],
)
def test_a_shebang_tells_its_language(line, language):
    assert language_of_script(line) == language


@pytest.mark.parametrize(
    ("text", "language", "summary"),
    [
        ("#!/usr/bin/python\n# -*- coding: utf-8 -*-\n# pylint: disable=all\n", "python", ""),
        ('"""\nShop\n====\n\nMore."""', "python", "Shop"),
        (
            '"""Reads logs, e.g. ours,\nin order. More."""',
            "python",
            "Reads logs, e.g. ours, in order.",
        ),
        ("/*\n * Copyright 2020 A\n *\n * See the file for terms.\n */\n", "java", ""),
        ("// SPDX-License-Identifier: MIT\n\n/** @file Draws maps. */\n", "c", "Draws maps."),
        ("// Adds two numbers.\nfunction add() {}\n", "javascript", ""),
        ("// " + "word " * 40, "go", "word " * 19 + "word…"),
    ],
)
def test_a_summary_is_about_the_file(text, language, summary):
    assert outline(text, language).summary == summary


def test_definitions_survive_a_syntax_error_before_them():
    text = "def a():\n    x = (1,\n\nclass B:\n    def c(self):\n        pass\n\ndef d(): pass\n"
    assert outline(text, "python").broken
    assert names(text, "python") == ["a", "B", "B.c", "d"]


def test_only_a_line_feed_ends_a_line_and_odd_characters_are_harmless():
    text = '\ufeffa = "\ud800\0\x0c\u2028' + "é" * 9000 + '"\n' + "\n" * 300 + "def café(): pass\n"
    found = outline(text, "python")
    assert described(found) == "constant a: 1 1 1 1\nfunction café: 302 302 302 302\n"


def test_a_file_too_large_to_parse_is_still_outlined():
    found = outline("function first() {\n}\n" + "a(b);" * 400_000, "javascript")
    assert described(found) == "function first: 1 1 1 2\nbroken\n"


@pytest.mark.parametrize("language", NAMES)
def test_deep_nesting_is_not_fatal(language):
    assert_well_formed("(" * 5000 + ")" * 5000, language)
    assert_well_formed("class A { " * 1000 + "}" * 1000, language)
    assert_well_formed("".join(f"{' ' * depth}def f():\n" for depth in range(600)), language)


def test_input_that_overruns_a_scanner_is_kept_from_it():
    blocks = "".join(f"{' ' * depth}if a:\n" for depth in range(600))
    assert outline(f"{blocks}{' ' * 600}x = 'a'\n", "python").broken
    assert outline(f"x = <<{'A' * 1019}\nb\n{'A' * 1019}\n", "ruby").broken
    for code in range(0x100, 0x110000, 0x1000):
        assert names(f"f() {{ echo {{{chr(code)}..2}}; }}\n", "shell") == ["f"]


def test_threads_get_the_same_outlines():
    def run(name):
        return described(outline(SAMPLES[name][0], language_of(name))) == SAMPLES[name][1]

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(run, [*SAMPLES] * 10))


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=60)
@given(data=st.data())
def test_any_text_gives_a_well_formed_outline(name, data):
    source = SAMPLES[name][0]
    offsets = st.integers(0, len(source))
    cuts = st.builds(lambda start, end: source[start:end], offsets, offsets)
    pieces = st.lists(cuts | st.text(st.characters(), max_size=8), max_size=6)
    assert_well_formed("".join(data.draw(pieces)), language_of(name))
