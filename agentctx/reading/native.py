"""What each agent's own tools would have returned, within their own caps. Savings start from this.

Claude Code's figures were observed in 2.1.358, and Codex's in 0.177.3, which reads through its
shell. For Gemini CLI and OpenCode the caps on tool output were observed, and those on lines are
from their documentation.
"""

from collections.abc import Iterable
from typing import NamedTuple

UNLIMITED = 10**12


class OutputLimits(NamedTuple):
    read: int  # Characters that one read returns.
    lines: int
    numbered: int  # Characters that it puts before each line.
    refused_above: int  # Bytes of a file that is answered with an error.
    shell: int  # Characters of a command's output that are passed on,
    spilled: int  # and how many are if there are more.


REFUSAL = 370
_HABITS = {
    "claude": OutputLimits(87_500, UNLIMITED, 4, 256 * 1024, 30_000, 2_200),
    "codex": OutputLimits(40_000, UNLIMITED, 0, UNLIMITED, 40_000, 40_000),
    "gemini": OutputLimits(40_000, 2000, 0, UNLIMITED, 40_000, 40_000),
    "opencode": OutputLimits(50_000, 2000, 5, UNLIMITED, 50_000, 50_000),
}


def agent_of(client: str) -> str:
    """From an MCP client's name. One that we do not know is given Claude Code's habits."""
    return next((name for name in _HABITS if name in client.lower()), "claude")


def read(agent: str, lines: Iterable[str], size: int) -> int:
    """Characters, for these lines of a file of `size` bytes."""
    habits, total = _HABITS[agent], 0
    if size > habits.refused_above:
        return REFUSAL
    for count, line in enumerate(lines, 1):
        total += len(line) + 1 + habits.numbered
        if total >= habits.read or count >= habits.lines:
            break
    return min(total, habits.read)


def printed(agent: str, size: int) -> int:
    habits = _HABITS[agent]
    return size if size <= habits.shell else habits.spilled
