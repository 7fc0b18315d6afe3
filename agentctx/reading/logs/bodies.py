"""Patterns for the lines that continue a record."""

from agentctx.reading.logs.levels import WORDS

UPPER = WORDS.upper()
_DEEPER = rf"[ \t]++(?!\[?(?:{UPPER})\b|\d{{4}}-\d\d-|--- [A-Z]{{4}}:).+\n"
# A blank line that is itself indented lies inside a block. An empty one may end it.
INDENTED = rf"(?>[ \t]++\n){{0,8}}+{_DEEPER}"
SPACED = rf"(?>[ \t]*+\n){{0,8}}+{_DEEPER}"
TRACEBACK = r"Traceback \(most recent call last\):\n"
_DATED = r"\[?\d++[-:/]\d++[-:/]\d"
# A line that begins nothing of its own. It belongs to a message only if a known end follows.
FREE = (
    rf'(?!{_DATED}|\{{"|Traceback |Exception in |thread |not ok |[\w.$]*(?:Error|Exception)\b'
    rf"|.{{0,80}}(?:\b(?:{UPPER}|FAIL|FAILED)\b|\b(?:error|warning|fatal|panic)[:\[]|level=)).*\n"
)
_CHAINED = r"\n(?:During handling of the|The above exception was) "
_RAISED = (
    r"AssertionError\b.*\n(?:\n?(?:[-+?] |  |First diff).*\n|(?<=\d:\n).*\n.*\n){1,6}"
    rf"|\S+: \d+ validation errors? for .*\n(?:(?:{FREE})?{_DEEPER}){{1,10}}"
    rf"|[A-Za-z_][\w.<>]*+(?::.*)?\n(?:(?:{FREE}){{1,20}}?(?={_CHAINED})|(?<=:\n)\n?{FREE})?"
)
_FRAME = r'  File ".*\n(?:    .*\n){0,7}(?:  \[Previous .*\n)?'
_LINKS = (
    rf"{INDENTED}(?:\}}\n)?|{_CHAINED}.*\n\n(?:{TRACEBACK})?"
    rf"|\n?Caused by:.*\n(?:(?:{FREE}){{0,20}}?(?=[ \t]++at ))?"
    r"|(?:\[SQL: |\[parameters: |DETAIL: |HINT: |Require stack:).*\n"
)
STACK = rf"{_FRAME}(?:{_RAISED})?|{_LINKS}"
# Where a logger dates each record, an exception's message runs up to the next date.
LOGGED = rf"{_FRAME}(?:[A-Za-z_][\w.<>]*+: .*\n(?>{FREE}){{0,20}}+(?={_DATED})|{_RAISED})?|{_LINKS}"
# unittest rules off each failure, so all that comes before the next rule is part of it.
RULED = rf"(?!={{70}}\n|-{{70}}\nRan |(?:FAIL|ERROR): \w+ \(|{_DATED}).*\n"
# A message may run over some lines before its stack begins.
_MESSAGE = rf"(?:(?![\d\[{{]|Exception in |.{{0,80}}\b(?:{UPPER})\b).*\n){{0,4}}?"
BEFORE_STACK = rf"(?:{_MESSAGE}|(?:{FREE}){{5,100}}?)(?=[ \t]++at )"
THROWN = rf"{_MESSAGE}(?:{TRACEBACK}|(?=[ \t]++at ))"
_NOTE = r"\S+: note: .*\n"
SNIPPET = (
    rf"{INDENTED}|\d++ ++[|+~-].*\n|\.\.\..*\n|(?:note|help): .*\n"
    rf"|(?:In file included .*\n(?: ++from .*\n){{0,8}})?{_NOTE}"
    r"|(?!\S+:\d).+\n[ \t~]*+\^[ ~^]*+\n|\n\d++ .*\n ++~++\n"
)
GOROUTINES = (
    r"\[signal .*\n|\n?(?:goroutine \d|runtime stack:).*\n|\S.*\n\t\S+:\d.*\n|\t.*\n"
    r"|\.\.\..* elided\.\.\.\n|exit status \d+\n"
)
