"""A compact search of many files. It runs in a process of its own, where a pattern can be timed."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from agentctx.core.errors import AgentctxError, UsageError

LONGEST = 2000  # Characters in a pattern.
TIMEOUT_SECONDS = 120


class Found(NamedTuple):
    text: str
    hits: int
    files: int
    plain_size: int  # Characters that `grep -rn` would have printed.


def search(root: Path, paths: list[str], pattern: str, limit: int, prefix: str = "") -> Found:
    """`paths` lie below `root`, and are shown after `prefix`."""
    if not pattern or len(pattern) > LONGEST:
        raise UsageError(f"Give a regular expression of 1 to {LONGEST:,} characters.")
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", f"{__name__}.worker"],
            input=json.dumps([str(root), paths, pattern, limit, prefix]).encode(),
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise AgentctxError(
            f"The search of {root} did not finish within {TIMEOUT_SECONDS} s. "
            "Search a smaller folder."
        ) from None
    if done.returncode:
        why = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it was killed"
        raise AgentctxError(f"The search of {root} failed ({why}). Search a smaller folder.")
    answer = json.loads(done.stdout)
    if isinstance(answer, str):
        raise UsageError(answer)
    return Found(*answer)
