"""Tells binary files from text."""

import re

from agentctx.core.text_files import text_of

SNIFFED = 8000  # Bytes in which a NUL means a binary file, as for git.
_UNPRINTED = re.compile(r"[\x01-\x06\x10-\x1a\x1c-\x1f]")
_MOST_NUL_RUNS = 3  # Runs of NULs in one line of a text.


def is_binary(data: bytes) -> bool:
    return "\0" in text_of(data[:SNIFFED])


def has_only_stray_nuls(text: str) -> bool:
    """Return whether a text with NULs is still text.

    A binary file has other control characters too or, like tar, NULs in many fields.
    """
    lines = re.split("[\r\n]", text)
    return (
        len(lines) > 1
        and len(_UNPRINTED.findall(text)) * 200 <= len(text) - text.count("\0")
        and all(len(re.findall("\0+", line)) <= _MOST_NUL_RUNS for line in lines)
    )
