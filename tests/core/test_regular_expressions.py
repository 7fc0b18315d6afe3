"""Before Python 3.11.5, `(?:ab?c)*+` keeps what a failed round consumed, and so matches "a".

`(?>ab?c)*+` means the same and works everywhere, as an atomic group steps back when it fails.
`(?>(?:ab?c)*)` would work too, but takes memory for every round.
"""

import ast
import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from re import _parser as parser

import pytest

ROOT = Path(__file__).parents[2]
POSSESSIVE = re.compile(r"[*+?}]\+")
ONE_STEP = {parser.LITERAL, parser.NOT_LITERAL, parser.ANY, parser.IN, parser.ATOMIC_GROUP}


def misread(node):
    """Whether a parsed pattern repeats possessively what can fail halfway."""
    if not isinstance(node, (parser.SubPattern, list, tuple)):
        return False
    if len(node) == 2 and node[0] is parser.POSSESSIVE_REPEAT:
        body = node[1][2]
        if len(body) != 1 or body[0][0] not in ONE_STEP:
            return True
    return any(map(misread, node))


def texts(node, names):
    """Each string of a module, with the module's constants filled in."""
    if isinstance(node, (ast.Constant, ast.JoinedStr, ast.BinOp)):
        with suppress(NameError):  # It depends on a local name.
            if not any(isinstance(part, ast.Call) for part in ast.walk(node)):
                yield node.lineno, eval(compile(ast.Expression(node), "", "eval"), dict(names))
    for child in ast.iter_child_nodes(node):
        yield from texts(child, names)


def faults(source, names):
    lines = set()
    for line, text in texts(ast.parse(source), names):
        if isinstance(text, (str, bytes)) and POSSESSIVE.search(repr(text)):
            verbose = isinstance(text, str) and "\n " in text
            with suppress(re.error):  # Not a pattern, or a piece that is seen in its whole.
                if misread(parser.parse(text, re.X if verbose else 0)):
                    lines.add(line)
    return sorted(lines)


def test_no_pattern_needs_a_later_python_than_the_first_3_11():
    found = {}
    for path in (ROOT / "agentctx").rglob("*.py"):
        if POSSESSIVE.search(source := path.read_text("utf-8")):
            name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            if lines := faults(source, vars(import_module(name))):
                found[name] = lines
    assert not found, "Write (?>...)*+ for (?:...)*+ on these lines"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('"x(?=(?:ab?c)*+)"', [1]),
        ('f"{GROUP}{{0,3}}+"', [1]),
        ('b"(?:a" + b"b?c)?+"', [1]),
        ('"(?>ab?c)*+[ab]++"', []),
    ],
)
def test_the_guard_sees_a_pattern_however_it_is_put_together(source, expected):
    assert faults(source, {"GROUP": "(?:ab?c)"}) == expected
