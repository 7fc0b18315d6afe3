"""Finds what Python source defines and imports from its layout, more quickly than the grammar.

An outline needs only how each statement begins and how far it is indented. A file with anything
irregular, be it an open bracket, a tab or a rare form of statement, is left to the grammar.
"""

import re
from functools import reduce

from agentctx.reading.spans import Found, Span

_DEEPEST = 30  # Blocks within blocks.
_STRING = (
    rb'"""(?>[^"\\]++|\\.|"(?!""))*+"""|' rb"'''(?>[^'\\]++|\\.|'(?!''))*+'''"
    rb'|"(?!"")(?>[^"\\\n]++|\\.)*+"|' rb"'(?!'')(?>[^'\\\n]++|\\.)*+'"
)  # fmt: skip
_AROUND = rb"[(\[{](?>[^()\[\]{}\"'#]++|%b|#[^\n]*+|%%b)*+[)\]}]" % _STRING
_BRACKETS = reduce(lambda inner, _: _AROUND % inner, range(8), rb"(?!)")  # Eight deep.
_CODE = rb"(?>[^()\[\]{}\"'#\\;\r\n%%b]++|%b|%b|\\\n%%b)*+" % (_STRING, _BRACKETS)
# A logical line, in two parts around its first colon or equals sign that is not an operator's.
_LINE = re.compile(
    rb"\n*+(?P<indent> *+)(?![\t\f\\:<=>])(?P<head>%b)(?P<mark>[:=]?)(?P<rest>%b)"
    rb"(?P<comment>#[^\n]*+)?(?:\n|\Z)|."
    % (_CODE % (b":=", rb"|[:=]=|(?<=[-+*/%&|^<>!@])="), _CODE % (b"", b"")),
    re.S,
)
_START = re.compile(
    rb"(?:(?:async +)?def|(?P<class>class)) +(?P<name>\w{1,200})(?![^ (\[:])"
    rb"|(?P<lead>@)|(?P<import>import\b|from\b)|(?P<rare>(?:async +)?def\b|class\b|type +[^ :=,])"
    rb"|(?P<compound>(?:if|elif|else|for|while|try|except|finally|with|case(?= +[^ :=]))\b)"
)
_OF_INTEREST = (b"def", b"async", b"class", b"@", b"import", b"from", b"type")
_NAMES = re.compile(rb"\w{1,200}(?: *, *\w{1,200})*[ ,]*")
_MAIN = re.compile(rb"if +(?:__name__ *== *.__main__.|.__main__. *== *__name__) *")


class _Irregular(Exception):
    """The file is left to the grammar."""


def read(data: bytes) -> Found | None:
    """Return what the grammar's query would find, or None if the file is irregular."""
    reader = _Reader()
    try:
        for line in _LINE.finditer(data):
            reader.take(line)
        reader.indent_to(0)
    except _Irregular:
        return None
    return reader.found


class _Reader:
    def __init__(self) -> None:
        self.found = Found()
        self._indents = [0]  # Of the blocks that are open.
        self._is_block_due = False
        self._open: list[tuple[int, Span]] = []  # Definitions, with their own lines' indents.
        self._in_main = False
        self._end = 0  # Of the latest statement.
        self._comments: list[tuple[int, int]] = []  # The indent and the end of each one since.

    def take(self, line: re.Match[bytes]) -> None:
        indent, head, mark, rest, comment = line.groups()
        if head:
            if len(indent) != self._indents[-1] or self._is_block_due:
                self.indent_to(len(indent))
            self._end, self._comments = line.end("rest"), []
            self._is_block_due = mark == b":" and not rest.strip()
            # Within a definition, most statements are of no interest.
            if not self._open or head.startswith(_OF_INTEREST) or b"import" in rest:
                self._statement(line)
        elif comment:
            self._comments.append((len(indent), line.end("comment")))
        elif head is None:
            raise _Irregular
        if comment:
            self.found.leads.append((*line.span("comment"), True))

    def indent_to(self, indent: int) -> None:
        """Begin the block that is due, or end the blocks that are indented further."""
        if self._is_block_due:
            if indent <= self._indents[-1] or len(self._indents) > _DEEPEST:
                raise _Irregular
            self._indents.append(indent)
        while indent < self._indents[-1]:
            inner = self._indents.pop()
            # The comments after a block belong to it for as long as they are indented as it is.
            while self._comments and self._comments[0][0] >= inner:
                self._end = self._comments.pop(0)[1]
            if self._open and self._open[-1][0] == self._indents[-1]:
                start, _, *others = self._open.pop()[1]
                self.found.spans.append(Span._make((start, self._end, *others)))
        if indent != self._indents[-1]:
            raise _Irregular

    def _statement(self, line: re.Match[bytes]) -> None:
        start, indent = line.start("head"), self._indents[-1]
        begun = _START.match(line.string, start)
        kind = begun and begun.lastgroup
        if not indent and not (kind == "compound" and line["head"].startswith(b"el")):
            self._in_main = bool(_MAIN.fullmatch(line["head"]))
            self.found.runnable |= self._in_main
        is_global = not (self._open or self._in_main)
        if not begun:
            if is_global and line["mark"] and not self._is_block_due:
                self.found.spans += _variables(line)
        elif kind == "import":
            self.found.imports.append((start, self._end))
        elif kind == "lead":
            self.found.leads.append((start, line.end(), False))
        elif kind == "rare" or line["mark"] != b":" or b"import" in line["rest"]:
            raise _Irregular
        elif kind == "name":
            role, name = "class" if begun["class"] else "function", begun["name"].decode()
            span = Span(start, self._end, begun.start("name"), line.end("mark"), name, role)
            if self._is_block_due:
                self._open.append((indent, span))
            else:
                self.found.spans.append(span)
        elif is_global and not self._is_block_due:  # `else: x = 1`
            raise _Irregular


def _variables(line: re.Match[bytes]) -> list[Span]:
    """Return the names that a statement outside all definitions assigns or annotates."""
    start, end, head = line.start("head"), line.end("rest"), line["head"]
    if _NAMES.fullmatch(head):
        names = [(start + name.start(), name[0].decode()) for name in re.finditer(rb"\w+", head)]
        return [Span(start, end, at, at, name, "variable") for at, name in names if name != "_"]
    following = _LINE.match(line["rest"])
    if b"," in head or not head.isascii() or not following or following["mark"] == b"=":
        raise _Irregular  # As in `a, b.c = 1, 2` and `a.b = c = 1`.
    return []
