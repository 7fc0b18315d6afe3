"""Reading Python from its layout must give the outline that the grammar gives."""

from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import agentctx
from agentctx.reading import python_layout
from agentctx.reading.outline import outline

REGULAR = [
    "x = 1",
    "x: int = {1: 2}  # note",
    "x: int",
    "a, _, b = c = 1",
    "a.b = c == 1",
    "x += 1",
    "x <= 1",
    "case = lambda: 1",
    "type = 1",
    "# note\npass",
    "# note\n\n# more\ny = 2",
    "import os",
    "from a import (b,  # )\n\rc)",
    "f(1,\n  'def g():')",
    "y = [\n\r# note\n\rz]",
    "y = 1 + \\\n  2",
    's = """\n\rdef quoted():\n\r    pass\n\r"""',
    "def short(): pass",
    "class Short(\n  A): x = 1",
    "pass\n# after\n",
    "pass\n\r# at the margin\n# after",
    "pass\n        # further in",
    "if x:\n  y = 1\n  # within\nelse:\n  z = 1\n # between",
]
RARE = [
    "if x: from a import b",
    "if x: y = 1",
    "a.b = c = 1",
    "a, b.c = 1, 2",
    "a = 1; b = 2",
    "é = 1",
    "def é(): pass",
    "type T = int",
    "if x:\n\r\t\t\t\t\t\t\t\ty = 1",
]
HEADS = [
    "def f():",
    "async def g(a=(1, ')'),\n  b: 'T' = {}) -> int:  # x",
    "@d  # why\n# and\n@e(\n1)\ndef h():",
    "class A[T](B):",
    "if __name__ == '__main__':",
    "if __name__ == '__main__':\n  pass\nelse:",
    "while x := 1:",
    "async with a as b:",
    "match x:\n  case 1:",
]


def block(head, body):
    """A line that starts with a carriage return stays at the margin."""
    return "\n    ".join([head, *"\n".join(body).split("\n")])


def programs(statements):
    def nested(inner):
        return st.builds(block, st.sampled_from(HEADS), st.lists(inner, min_size=1, max_size=3))

    def joined(parts, ending):
        lines = "\n".join(parts).split("\n")
        return "\n".join(line.rpartition("\r")[2] for line in lines) + ending

    code = st.recursive(st.sampled_from(statements), nested, max_leaves=8)
    return st.builds(joined, st.lists(code, max_size=4), st.sampled_from(["", "\n"]))


def by_grammar(text):
    with mock.patch.object(python_layout, "read", lambda data: None):
        return outline(text, "python")


@settings(max_examples=200)
@given(programs(REGULAR))
def test_regular_code_is_read_as_the_grammar_reads_it(text):
    assert python_layout.read(text.encode())
    assert outline(text, "python") == by_grammar(text)


@settings(max_examples=100)
@given(programs(REGULAR + RARE))
def test_rare_forms_change_nothing_either(text):
    assert outline(text, "python") == by_grammar(text)


def test_real_code_is_read_as_the_grammar_reads_it():
    for path in Path(agentctx.__file__).with_name("reading").rglob("*.py"):
        assert outline(path.read_text(), "python") == by_grammar(path.read_text()), path


@pytest.mark.parametrize(
    "text",
    [
        "x = (1,\n",
        "x = 'a\n",
        "def f()\n    pass\n",
        "def f():\n",
        "if x:\n        a\n    b\n",
        "a\n    b\n",
        "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n",
    ],
)
def test_what_is_out_of_shape_is_left_to_the_grammar(text):
    assert python_layout.read(text.encode()) is None


def test_a_decorator_with_a_comment_belongs_to_its_definition():
    (found,) = outline("@cache  # It is slow.\ndef f(): pass\n", "python").definitions
    assert found.start == 1
