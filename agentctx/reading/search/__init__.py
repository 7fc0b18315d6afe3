"""A compact search of many files. It runs in a process of its own, where a pattern can be timed."""

from functools import partial
from pathlib import Path

from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.worker import Failed, call
from agentctx.reading.search.worker import Found, run

LONGEST = 2000  # Characters in a pattern.
TIMEOUT_SECONDS = 120


def search(root: Path, paths: list[str], pattern: str, limit: int, prefix: str = "") -> Found:
    """Return the hits in `paths`, which lie below `root` and are shown after `prefix`."""
    if not pattern or len(pattern) > LONGEST:
        raise UsageError(f"Give a regular expression of 1 to {LONGEST:,} characters.")
    try:
        return call("search", partial(run, root, paths, pattern, limit, prefix), TIMEOUT_SECONDS)
    except Failed as error:
        raise AgentctxError(f"Cannot search {root}. {error} Search a smaller folder.") from None
