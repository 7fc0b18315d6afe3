from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from agentctx.reading import python_bodies
from agentctx.reading.outline import outline

STATEMENTS = [
    "x = 1",
    "x = 1  # note",
    "# note\npass",
    "import os",
    "if x: from a import b",
    "f(1,\n  'def g():')",
    "f(1,\n\r2)",
    "y = [\n\r# note\n\rz]",
    "y = 1 + \\\n  2",
    's = """\n\rdef quoted():\n\r    pass\n\r"""',
    "def short(): pass",
    "type T = int",
    "\npass\n# after\n",
]
HEADS = [
    "def f():",
    "async def g(a=(1, ')'),\n  b: 'T' = {}) -> int:  # x",
    "@d\ndef h():",
    "class A:",
]


def block(head, body):
    """A line that starts with a carriage return stays at the margin."""
    return "\n    ".join([head, *"\n".join(body).split("\n")])


CODE = st.recursive(
    st.sampled_from(STATEMENTS),
    lambda inner: st.builds(block, st.sampled_from(HEADS), st.lists(inner, min_size=1, max_size=3)),
    max_leaves=8,
)


def test_a_body_is_hidden_and_offsets_hold():
    source = b"\ndef f(a):\n    b = a\n\n    return b\n\nx = 1\n"
    assert python_bodies.hidden(source) == b"\ndef f(a):\n    " + b"_" * 19 + b"\n\nx = 1\n"


@settings(max_examples=150)
@given(st.lists(CODE, max_size=4), st.sampled_from(["\n", "\r\n"]))
def test_hiding_bodies_never_changes_an_outline(statements, newline):
    lines = "\n".join(["", *statements, ""]).split("\n")
    text = newline.join(line.rpartition("\r")[2] for line in lines)
    with mock.patch.object(python_bodies, "hidden", lambda data: data):
        whole = outline(text, "python")
    assert outline(text, "python") == whole
