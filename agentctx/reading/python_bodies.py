"""Hides the bodies of Python functions from the parser, where they define and import nothing.

They are most of a file, and take most of the time to parse, while an outline needs only their ends.
"""

import re

_STRING = (
    rb'"""(?>[^"\\]++|\\.|"(?!""))*+"""|' rb"'''(?>[^'\\]++|\\.|'(?!''))*+'''"
    rb'|"(?!"")(?>[^"\\\n]++|\\.)*+"|' rb"'(?!'')(?>[^'\\\n]++|\\.)*+'"
)  # fmt: skip
_PARAMETERS = rb"\((?>[^()\"'#]++|%b|#[^\n]*+|\([^()\"'#]*+\))*+\)" % _STRING
_EMPTY_LINES = rb"(?>[ \t\r]*+(?:#[^\n]*+)?\n)++"
_CODE = rb"(?>[^\n\r\"'#\\]++|%b)++" % _STRING
_FUNCTION = re.compile(
    rb"\n( *+)(?:async )?def \w++%b[^\n:\"'#]*+:%b\1 ++(?P<body>%b(?>%b\1 ++%b)*+)"
    rb"(?=%b(?!\1[ \t]|[ \t]*+[^\w@ \t]))"  # It ends where the next statement begins.
    % (_PARAMETERS, _EMPTY_LINES, _CODE, _EMPTY_LINES, _CODE, _EMPTY_LINES),
    re.S,
)
_UP_TO_A_FUNCTION = re.compile(
    rb"(?>[^\n\"'#]++|%b|#[^\n]*+|\n(?! *+(?:async )?def ))*+" % _STRING, re.S
)
_OUTLINED = re.compile(rb"def |class \w++ *+[(:\[]|import |type \w++ *+[=\[]")


def hidden(data: bytes) -> bytes:
    """Return the source with one long name in place of each such body, so that offsets hold."""
    found, at = bytearray(data), 0
    while (passed := _UP_TO_A_FUNCTION.match(data, at)) and data.startswith(b"\n", passed.end()):
        at = passed.end() + 1
        if function := _FUNCTION.match(data, passed.end()):
            start, end = function.span("body")
            if not _OUTLINED.search(body := function["body"].rstrip()):
                found[start : start + len(body)], at = b"_" * len(body), end
    return bytes(found)
