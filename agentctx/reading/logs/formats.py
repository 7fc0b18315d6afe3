"""The kinds of record that logs hold. The first row whose head matches a line decides."""

import re
from typing import NamedTuple

from agentctx.reading.logs.bodies import (
    BEFORE_STACK,
    FREE,
    GOROUTINES,
    INDENTED,
    LOGGED,
    RULED,
    SNIPPET,
    SPACED,
    STACK,
    THROWN,
    TRACEBACK,
    UPPER,
)
from agentctx.reading.logs.levels import KEY, STAMP, WORDS, Role

REACH = 128  # No opening or body may look further ahead than this many lines.
Pattern = re.Pattern[bytes]


class Format(NamedTuple):
    role: Role | None  # None if the head's last group names a level.
    head: Pattern
    cues: tuple[str, ...]
    lead: Pattern | None
    opening: Pattern | None
    body: Pattern | None
    opened: Pattern | None
    exact: bool
    vague: bool


def _row(
    role: Role | None,
    head: str,
    cues: str = "",
    body: str = "",
    *,
    opening: str = "",
    opened: str = "",
    lead: str = "",
    exact: bool = False,
    vague: bool = False,
) -> Format:
    """Return a format from the patterns of its parts.

    head: the line that makes a record. Its digits may have been replaced by zeros.
    cues: one of these, or of the usual ones, is in the lowered line. Each costs a pass.
    opening: lines that may follow the head once, if it is an error.
    body: up to 32 lines that continue the record, again and again.
    opened: the body instead, if the opening was there.
    lead: lines before the head that belong to it, nearest first.
    exact: the head names a test or a place, so its numbers are not noise.
    vague: the head may begin with anything, and so with a prefix that hides a better format.
    """
    parts = (lead, opening, *(part and f"(?:{part}){{1,4}}" for part in (body, opened)))
    before, first, rest, other = (re.compile(part.encode()) if part else None for part in parts)
    pattern = re.compile(head.encode())
    return Format(role, pattern, tuple(cues.split()), before, first, rest, other, exact, vague)


_PYTEST_PART = r"={3,} (?:[A-Z]{6,9} =|warnings summary|short test|slowest|tests? |\d+ [a-z]+)"
_PYTEST_TEST = r"_++ (?!_ )(?=.*(?:[Tt]est|ERROR)).* _++$"
_TAP = rf"(?!\s*+(?:(?:not )?ok \d|# Subtest)){SPACED}"
_NOTHING = r"(?![:=] *+(?:0|[Nn]one|null|<?nil>?|false)\s*+(?:$|[,;)]))"
_TIMED = r"(?:\d{4}-\S++ )?"

FORMATS = [
    # These state their level, whatever else they say.
    _row(None, rf"(?=[\d\[]){STAMP}({UPPER})(?=[\]: ]){_NOTHING}", "", LOGGED, opening=THROWN),
    _row(
        None,
        rf'(?![^{{]{{0,160}}\b(?:{UPPER})\b)(?:[^{{]*[ :])?\{{.*?"(?i:{KEY})": ?"?(\w+)',
        r'"level":\x20?[456]0',
        INDENTED,
    ),
    _row(Role.QUIET, r'\{".*\}$'),
    _row(None, rf'(?:[\w.]++=(?:"[^"]*+"|(?!")\S*+) ){{0,12}}?{KEY}="?(\w+)', "", STACK),
    _row(None, r"(<\d{1,3}>)", r"\n<\d"),
    _row(None, r"([IEWF])\d{4} \d\d:", r"\n[ewf]\d{4}\x20", STACK, opening=THROWN),
    # pytest and unittest
    _row(Role.QUIET, r"=+ (?:PASSES|XFAILURES) =", r"\n=+\x20pass", rf"(?!{_PYTEST_PART}).*\n"),
    _row(
        Role.FAILURE,
        _PYTEST_TEST,
        r"\n_+\x20",
        rf"(?!{_PYTEST_PART}|(?m:{_PYTEST_TEST})|!{{5}}|\d+ (?:failed|passed|errors?)\b).*\n",
        exact=True,
    ),
    _row(Role.RECAP, r"(?:FAILED|ERROR) \S+?\.py(?:::| - |$)", exact=True),
    _row(Role.RECAP, r"(?:\[gw.{0,20}\]|[^\s:]++::.*) (?:FAILED|ERROR)\b", exact=True),
    _row(
        Role.SUMMARY,
        r"(?:=+ )?\d+ (?:failed|passed|errors?|skipped)\b.* in \d|FAILED \(\w+=",
        r"\n[=\x20]*+\d++\x20(?:pass|skip)",
    ),
    _row(
        Role.FAILURE,
        r"(?:FAIL|ERROR): \w+ \([\w.]+\)",
        body=STACK,
        opening=rf"(?:.+\n)?-{{70}}\n(?:{TRACEBACK})?",
        opened=RULED,
        exact=True,
    ),
    # jest and TAP
    _row(Role.FAILURE, r"  ● (?!Console$)", r"\x20\x20●", r"\n|    .*\n", exact=True),
    _row(Role.RECAP, r" +✕ ", r"\n\x20++✕", exact=True),
    _row(Role.FAILURE, r" *+not ok \d(?!.*# TODO)", r"not\x20ok\x20", _TAP, exact=True),
    _row(Role.SUMMARY, r"Test(?:s| Suites): +\d| ?FAIL(?:\s|$)", r"\ntest(?:s|\x20suites):"),
    # Go
    _row(
        Role.FAILURE,
        r" *+--- FAIL: ",
        body=SPACED,
        lead=r"(?:(?:=== [A-Z]+ .*\n)*(?:    (?!\s*---).*\n)+)+",  # With -v, the reason is first.
        exact=True,
    ),
    _row(
        Role.FATAL,
        r"panic: |fatal error: |.{0,40} http: panic serving ",
        "",
        GOROUTINES,
        opening=rf"(?:{FREE}){{1,40}}?(?=goroutine \d)",
    ),
    _row(
        Role.ERROR,
        r"(?:vet: )?\S+\.go:\d+:(?:\d+: | .* \([a-z]\w+\)$)",
        body=INDENTED,
        exact=True,
    ),
    # cargo
    _row(Role.QUIET, r"successes:$", r"\nsuccesses:", r"(?!failures:|test result:).*\n"),
    _row(
        Role.FAILURE,
        r"---- .* stdout ----$",
        r"\n----\x20",
        r"(?!---- |failures:|test result:).*\n",
        exact=True,
    ),
    _row(Role.RECAP, r"test .* \.\.\. FAILED$", exact=True),
    _row(
        Role.FATAL,
        r"thread '.*panicked at ",
        body=rf"{INDENTED}|(?:note: |stack backtrace:).*\n",
        opening=rf".+\n(?:(?:{FREE}){{0,40}}?(?=note: run with|stack backtrace:))?",
    ),
    _row(
        Role.SUMMARY,
        r"test result: |error: (?:could not compile|aborting due|test failed, to)"
        r"|warning: (?:`.* generated \d|\d+ warnings? emitted|build failed)",
        r"\ntest\x20result",
    ),
    # gcc, clang, javac, tsc and mypy; linkers and build tools
    _row(
        None,
        rf"{_TIMED}\S+\.[A-Za-z][\w+]*+(?:[:(]\d++(?:[:,]\d++){{0,3}}\)?)?(?::| -) "
        r"(fatal error|error|warning)(?: [A-Z]+\d+)?:",
        body=SNIPPET,
        lead=r"(?:(?:\S+: +(?:In |required from )|In file included | +from \S+:\d).*\n)+",
        exact=True,
    ),
    _row(
        Role.ERROR,
        r"(?:\S+: ){1,2}(?:undefined reference to|multiple definition of) ",
        r"defin(?:ed\x20reference|ition\x20of)",
        lead=r".*: in function .*\n",
    ),
    _row(Role.ERROR, r"g?make(?:\[\d+\])?: \*\*\* (?!Waiting)|FAILED: ", r"\ng?make\S*+\x20\*"),
    _row(
        Role.SUMMARY,
        r"(?:Found )?\d+ (?:errors?|warnings?)(?:$|\.| in | generated| and )"
        r"|Success: no issues|BUILD (?:FAILED|SUCCESSFUL)",
        r"\n(?:success:|build\x20s)",
    ),
    _row(Role.ERROR, r"npm (?:ERR!|error)", body=r"npm (?:ERR!|error).*\n"),
    # Linters: eslint, ruff, and the many that name a place and no level
    _row(
        None,
        r" ++\d++:\d++ ++(error|warning)  ",
        lead=r"\S++\n",
        exact=True,
    ),
    _row(
        Role.ERROR,
        r" *+--> \S+:\d+:\d+$",
        body=SNIPPET,
        lead=r"[A-Z]++\d++ .*\n",
        exact=True,
    ),
    _row(
        Role.ERROR,
        rf"[\w./\\@-]+\.[a-z]{{1,6}}:\d+:\d+:? (?!(?i:note|help|{WORDS})\b|\s|In |required )",
        r"\.[a-z]{1,6}+:\d++:[\d\x20]",
        INDENTED,
        exact=True,
    ),
    # Exceptions and warnings of Python, Java and Node
    _row(
        Role.ERROR,
        r"(?:  \+ Exception Group )?Traceback \(most recent",
        r"\n(?:\x20\x20\+\x20exception\x20group\x20)?traceback",
        STACK,
        lead=r"Exception (?:in|ignored) .*:\n",
    ),
    _row(
        Role.ERROR,
        r'Exception in thread ".*" |(?:Uncaught |Unhandled exception\. )?'
        rf"[\w.$]*(?:Error|Exception){_NOTHING}(?: \[\w+\])?(?:: |$)",
        "xception",
        STACK,
        opening=BEFORE_STACK,
        lead=r'\n? *+\^++\n.*\n(?:\S+:\d+|  File ".*)\n',
    ),
    _row(Role.WARNING, r" *+(?:\S+:\d+:|\(node:\d+\)(?: \[\w+\])?) \w*Warning: ", "", r"  +\S.*\n"),
    # Passing tests and shell traces may be called anything.
    _row(Role.QUIET, r"\s*+(?:✓|✔|√|ok |PASS|--- PASS|=== [A-Z]|\++ |\[gw.{0,20} PASSED )"),
    _row(Role.QUIET, r"[^\s:]++::.* (?:PASSED|SKIPPED|XFAIL)|.*\.\.\. ok$"),
    # rustc, and every program that begins a complaint the same way
    _row(
        None,
        rf"(error|warning)(?:\[\w+\])?{_NOTHING}: ",
        body=rf"{STACK}|{SNIPPET}",
    ),
    # Plain lines: the first level decides, so an INFO line may mention what it likes.
    _row(
        None,
        rf"(?:|.{{0,160}}?[\s\[(<|:#])(?:(?:\w++\.(?=[A-Z]+: ))?({UPPER})(?![\w/=-]|\.\w)"
        rf"|(?<=[\[<])(?:\w*+:)?((?i:{WORDS})) *+[\]>]|(?:{KEY}=\"?)(\w+)"
        rf"|(?:(?<![^\n])|(?<=[:\]] )|(?<=[\dZ]\s))(?:PHP )?((?i:fatal error|{WORDS}))(?=:\s|\t)"
        rf"|(?:kern|user|daemon|auth|authpriv|cron|mail|local\d)\.({WORDS}) ){_NOTHING}",
        "severe emerg alert wrn ftl",
        STACK,
        opening=THROWN,
        vague=True,
    ),
    # What shells, the kernel and syslog say without a level
    _row(
        Role.FATAL,
        r"(?:.{0,160}[:\]] +(?:\d+ )?)?(?:Segmentation fault|segfault at |Out of memory: Kill)",
        r"memory:\x20kill",
    ),
    _row(Role.ERROR, r".{0,80} systemd\[\d+\]: (?:\S+: )?Failed "),
]
