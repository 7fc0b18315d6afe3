"""How Claude Code's settings call us, and how to recognise such a call."""

import os
import shlex

from agentctx.connect.entry import NAME

_HARMLESS = " 2>/dev/null || true"  # The settings may outlive the program.


def calling(launcher: list[str], verb: str) -> str:
    return f"{shlex.join(launcher)} {verb}{_HARMLESS}"


def is_ours(entry: object, verb: str) -> bool:
    return bool(launcher(entry, verb))


def launcher(entry: object, verb: str) -> list[str]:
    """Return the words with which an entry starts agentctx.

    They are empty if the command does anything more than call us: that entry is the user's own.
    """
    command = str(entry.get("command")) if isinstance(entry, dict) else ""
    start, found, rest = command.rpartition(f" {verb}")
    try:
        words = shlex.split(start)
    except ValueError:
        return []
    return words if found and rest in ("", _HARMLESS) and is_launcher(words) else []


def is_launcher(words: list[str]) -> bool:
    """Return whether these words start agentctx itself, and not some wrapper of the user's."""
    direct = len(words) == 1 and os.path.basename(words[0]) == NAME
    return direct or words[1:] == ["-P", "-m", NAME]
