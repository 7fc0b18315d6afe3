"""Finds the errors that a tool's output reports, and stands a small number in for each.

The numbers show whether a retry met the same error, with no text stored. They also show a failure
whose exit status a pipe has hidden.
"""

import re
from zlib import crc32

from agentctx.core.events import UNEXPLAINED

MOST = 8  # Errors of one output.
_END = 240  # Characters at the end of a successful call's output, where a failure would show.
_WINDOW = 4000  # Characters at each end of a failed call's output.

# Searching for plain words is many times faster than the patterns, which see only their lines.
_HINTS = "fail", "error", "not ", "no ", "fatal", "denied", "exclude", "refused", "unable", "panic"
_REASON = re.compile(
    r"(?:error|fatal|panic)(?:\[\w+\])?: |\berror [a-z]*\d"
    r"|(?:cannot|could not|unable to|failed to) "
    r"|not (?:found|permitted|set|defined|installed|recognized|supported)\b|no (?:such|module) "
    r"|(?:permission|access) denied|connection refused|excludes? all "
)
_VERDICT = re.compile(r"^\W*(?:\S+\] )?(?:fail(?:ed)?\b|npm error)|\b[1-9]\d* (?:failed|errors?)\b")
_OF_A_FILE_TOOL = re.compile(r" *\d+[\t→:]|The file |File created|Found \d|diff --git")
_QUOTED_SOURCE = re.compile(r"\s*\d+[\t→]|\S+:\d+[:-](?:\t|  |//)|[+-]\t|\t\t")
_ESCAPED_BREAK = re.compile(r"\\{1,4}n")
_WORD = re.compile(r"(?<!\S)[a-z]+(?:-[a-z]+)*(?=[:,]?(?!\S))")


def errors_in(text: str, failed: bool) -> tuple[int, ...]:
    """Return a number for each different error in an output, in order."""
    return tuple(reported(text))[:MOST] if failed or _ends_badly(text) else ()


def reported(text: str) -> dict[int, str]:
    """Return each error's words, by its number."""
    if len(text) > 2 * _WINDOW:
        text = f"{text[:_WINDOW]}\n{text[-_WINDOW:]}"
    return _reported(_ESCAPED_BREAK.sub("\n", text) if "\\n" in text else text)


def _ends_badly(text: str) -> bool:
    if _OF_A_FILE_TOOL.match(text):
        return False
    end = text[-_END:].lower()
    # This runs for nearly every result. Written out, it is faster than a loop.
    is_likely = "fail" in end or "error" in end or "not " in end or "no " in end
    return (is_likely or "fatal" in end or "denied" in end or "exclude" in end) and bool(
        _reported(end)
    )


def _reported(text: str) -> dict[int, str]:
    lowered = text.encode("ascii", "replace").lower().decode()  # Unlike lower(), keeps the length.
    lines = set()
    for hint in _HINTS:
        at = lowered.find(hint)
        while at >= 0:
            end = lowered.find("\n", at) % (len(text) + 1)
            lines.add((lowered.rfind("\n", 0, at) + 1, end))
            at = lowered.find(hint, end)
    found: dict[int, str] = {}
    for start, end in sorted(lines):
        if _QUOTED_SOURCE.match(line := lowered[start:end]):
            continue
        if reason := _REASON.search(line):
            # What comes before the reason's clause says where, and so do paths and numbers.
            clause = line.rfind(": ", 0, reason.start()) + 1
            words = " ".join(_WORD.findall(line, clause, clause + 200))
            found.setdefault(crc32(words.encode()) % 0xFFFF + 1, text[start + clause : end].strip())
        elif _VERDICT.search(line):
            found.setdefault(UNEXPLAINED, "")
    return found
