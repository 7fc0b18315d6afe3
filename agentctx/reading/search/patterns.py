"""A caller's regular expression: Python's dialect, and a limit on the time that it may take."""

import re
import signal
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from agentctx.core.errors import UsageError

LIMIT = 2.0  # Seconds,
PER_CHARACTER = 1e-6  # and this much more for the text that has been got through.

_CLASSES = {
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "alnum": "a-zA-Z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "space": r"\s",
    "blank": r" \t",
    "xdigit": "0-9a-fA-F",
}
_OPERATORS = "Brackets, * and the like need a backslash to stand for themselves."
_GREP = {f"\\{each}": each for each in "(){}+?|"} | {"\\<": "\\b", "\\>": "\\b"}
# What ripgrep and Python read alike: no look-around, no back-reference, no repeated group.
_PORTABLE = re.compile(
    r"(?:\(\?i\))?(?:[\w ,:;=<>@!%'\"/`~&#.^$|-]|\\[wdsb]|\\[][(){}.*+?^$|\\]|\((?!\?)|\(\?:"
    r"|\)(?![*+{])|\[\^?\w(?:-?[\w ,:=/.])*\]|(?:[*+?]|\{\d{1,2}(?:,\d{0,2})?\})\??(?![*+?{]))+",
    re.ASCII,
)


class Budget:
    """The time that a pattern has left. It needs the main thread: only a signal stops `re`."""

    def __init__(self) -> None:
        self._left = LIMIT
        signal.signal(signal.SIGALRM, _stop)

    @contextmanager
    def spending(self, characters: int) -> Iterator[None]:
        started = time.process_time()
        signal.setitimer(signal.ITIMER_REAL, max(0.001, self._left))
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        spent = time.process_time() - started
        self._left = min(LIMIT, self._left - spent + characters * PER_CHARACTER)


def compiled(pattern: str, budget: Budget) -> re.Pattern[str]:
    spelt = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], found[0]), pattern)
    try:
        with budget.spending(0), warnings.catch_warnings(action="ignore"):
            return re.compile(spelt, re.M)
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        raise UsageError(
            f"The pattern is not a valid regular expression: {error}. To search for it as it is, "
            f"use: {re.escape(pattern[:100])}"
        ) from None


def trimmed(pattern: str) -> str:
    """Drop a leading `.*`, which matches the same lines in time quadratic in their length."""
    return re.sub(r"^(\(\?i\))?\^?\.\*\??(?=[\w(\[\\ ])", r"\1", pattern)


def spans_lines(pattern: str) -> bool:
    """Return whether the pattern asks for a line break, and so is matched across lines."""
    pieces = re.findall(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?[a-z]+[:)]|\n", pattern)
    asks = any(piece.startswith("(?") and "s" in piece for piece in pieces)
    return asks or not {"\\n", "\n"}.isdisjoint(pieces)


def other_readings(pattern: str) -> dict[str, str]:
    """Return patterns that the caller may have meant, the likeliest first, each with the cause."""
    flags, rest = ("(?i)", pattern[4:]) if pattern.startswith("(?i)") else ("", pattern)

    def as_in_grep(found: re.Match[str]) -> str:
        piece = found[0]
        return _GREP.get(piece, piece) if piece.startswith("\\") else f"\\{piece}"

    readings = [
        (rest.replace("\\|", "|"), "Alternatives are written a|b here, not a\\|b."),
        (_plain(rest, "()[]{}.*+?^$|\\"), _OPERATORS),
        ("|".join(_plain(each, "()[]{}*+?") for each in rest.split("|")), _OPERATORS),
        (re.sub(r"\\.|[(){}+?|]", as_in_grep, rest), "The syntax is that of `grep -E`."),
        (rest.strip().strip("\"'`"), "The quotes or spaces at its ends count."),
        (rest.replace("\\\\", "\\"), "Its backslashes are doubled."),
        ("" if flags else f"(?i){rest}", "Case counts."),
    ]
    causes: dict[str, str] = {}
    for reading, cause in readings:
        if reading and reading != rest:
            causes.setdefault(flags + reading, cause)
    return causes


def _plain(text: str, operators: str) -> str:
    return "".join(f"\\{each}" if each in operators else each for each in text)


def is_portable(pattern: str) -> bool:
    """Return whether ripgrep and Python treat the pattern alike.

    One with many repetitions could run away in Python only, so it is not portable.
    """
    return bool(_PORTABLE.fullmatch(pattern)) and len(re.findall(r"(?<!\\)[*+{]", pattern)) <= 3


def _stop(*_: object) -> None:
    raise UsageError(
        f"The pattern took over {LIMIT:g} s, and was stopped. Simplify it: nested repetition, "
        "as in (a+)+, is the usual cause."
    )
