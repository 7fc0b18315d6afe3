"""Makes text from transcripts harmless to a terminal, and keeps it on one line."""

import re

# Control characters, and the marks that reverse the direction of what follows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    return _UNSAFE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def shown(text: str) -> str:
    """Return safe text that can be encoded. A path that is not UTF-8 has lone surrogates."""
    return text if text.isprintable() else safe(text).encode(errors="replace").decode()


def one_line(text: str, width: int) -> str:
    """Return the start of the text, safe and with single spaces."""
    line = shown(" ".join(text.split()))
    return line if len(line) <= width else line[: width - 1] + "…"


def safe_lines(text: str) -> str:
    """Return safe text that keeps its line breaks and tabs, for quoting verbatim."""
    return _UNSAFE.sub(lambda found: found[0] if found[0] in "\n\t\f" else "\ufffd", text)


def fenced(text: str, language: str = "") -> str:
    """Return the text as a Markdown code block, in a fence that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text}\n{fence}"
