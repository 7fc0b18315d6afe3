"""Runs tree-sitter and our query for a language, and gives up on a file that would take long.

The queries in `queries/` share these captures. Of two patterns for one name, the first wins.
A pattern with children takes milliseconds to compile, and a bare node takes next to nothing.

    @class @type @module @function @method    a definition
    @constant     the same, unless it is inside a function
    @variable     the same, unless it is inside anything but a module
    @namespace    a module that is left out of the names of its members
    @section      a test or a group of them, which has a title in place of a name
    @name         its name, if that is not in its `name` field or within a C @declarator
    @owner        the type that a method declared elsewhere belongs to
    @value        the node that has the body, where the definition itself does not
    @scope        code without a name, whose variables are local
    @lead         a decorator or the like, which belongs to the definition after it
    @comment @import @main @error
"""

import importlib
import re
import time
from functools import cache
from pathlib import Path

from tree_sitter import Language, Node, Parser, Query, QueryCursor

Match = tuple[int, dict[str, list[Node]]]

# The wheel, its function, and the query files, wherever these are not named after the language.
_UNUSUAL = {
    "typescript": ("typescript", "language_typescript", "typescript javascript"),
    "tsx": ("typescript", "language_tsx", "typescript javascript"),
    "javascript": ("javascript", "language", "javascript_only javascript"),
    "cpp": ("cpp", "language", "cpp c"),
    "csharp": ("c_sharp", "language", "csharp"),
    "php": ("php", "language_php", "php"),
    "shell": ("bash", "language", "shell"),
}
_MAX_BYTES = 1_500_000
_MAX_DEPTH = 150
_MAX_PENDING = 256  # Matches under way. Each of them is tried against every node.
_MAX_STEPS = 20_000  # A step is 100 operations of the parser or the query.
_MAX_SECONDS = 1.2
_MAX_MATCHES = 60_000
_CHUNK = 4096

_ASCII = bytes(range(128)) + b"x" * 128
_DEEP_INDENT = re.compile(rb"\n[ \t\f\r]{16,}")
_CONTINUED_INDENT = re.compile(rb"\n[ \t\f\r]*+\\\r?$", re.M)
_HEREDOCS = re.compile(rb"<<.*")
_HEREDOC = re.compile(rb"""(?<!<)<<[-~]?(?:"[^"]*|'[^']*|`[^`]*|\s*+[^\s<]*)""")


class _Budget:
    """Counts steps, so that a file gets the same outline on any machine.

    Error recovery can make single steps arbitrarily slow, so processor time is the backstop.
    """

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._steps = 0
        self._deadline = time.thread_time() + _MAX_SECONDS
        self.spent = False
        self.parsing = True

    def step(self, *_: object) -> bool:
        self._steps += 1
        self.spent = self._steps > _MAX_STEPS or time.thread_time() > self._deadline
        return self.spent

    def read(self, offset: int, _: object) -> bytes:
        """Return the next bytes of the file.

        Reading counts as a step, because a scanner that keeps looking far ahead takes no others.
        """
        # Predicates read through here too, and must always get the text that they ask for.
        return b"" if self.parsing and self.step() else self._data[offset : offset + _CHUNK]


@cache
def _load(language: str) -> tuple[Language, Query]:
    wheel, function, files = _UNUSUAL.get(language, (language, "language", language))
    grammar = Language(getattr(importlib.import_module(f"tree_sitter_{wheel}"), function)())
    folder = Path(__file__).with_name("queries")
    source = "".join((folder / f"{name}.scm").read_text("utf-8") for name in files.split())
    return grammar, Query(grammar, source + "(ERROR) @error")


def _would_crash(data: bytes, language: str) -> bool:
    """Return whether the scanner would overrun its kilobyte for open blocks and heredocs."""
    if language == "python" and len(data) > 10_000:
        return len(set(_DEEP_INDENT.findall(data))) + len(_CONTINUED_INDENT.findall(data)) > 200
    if language in ("ruby", "shell"):
        lines = map(_HEREDOC.findall, _HEREDOCS.findall(data))
        return any(sum(len(opener) + 8 for opener in line) > 250 for line in lines)
    return False


def matches(data: bytes, language: str) -> tuple[list[Match], bool] | None:
    """Return what the query finds, and if there are syntax errors. None if it is too slow."""
    if len(data) > _MAX_BYTES or _would_crash(data, language):
        return None
    if language == "shell":
        # Its scanner passes code points to `isdigit`, which reads far outside its table.
        data = data.translate(_ASCII)
    grammar, query = _load(language)
    budget = _Budget(data)
    # Parsers and cursors have state, so threads cannot share them.
    try:
        root = Parser(grammar).parse(budget.read, progress_callback=budget.step).root_node
    except ValueError:  # How a cancelled parse ends.
        return None
    if budget.spent:
        return None
    budget.parsing = False
    cursor = QueryCursor(query, match_limit=_MAX_PENDING)
    cursor.set_max_start_depth(_MAX_DEPTH)
    found = cursor.matches(root, progress_callback=budget.step)
    return None if budget.spent or len(found) > _MAX_MATCHES else (found, root.has_error)
