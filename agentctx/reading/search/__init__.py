"""A compact search of many files. It runs in a process of its own, where a pattern can be timed."""

from functools import partial
from pathlib import Path

from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.worker import Failed, call
from agentctx.reading.search.query import Query
from agentctx.reading.search.worker import Found, run

__all__ = ["Query", "search"]

LONGEST = 2000  # Characters in a pattern.
FARTHEST = 1000  # Lines on either side of a hit.
TIMEOUT_SECONDS = 120


def search(root: Path, paths: list[str], query: Query, prefix: str = "") -> Found:
    """Return the hits in `paths`, which lie below `root` and are shown after `prefix`."""
    if not query.pattern or len(query.pattern) > LONGEST:
        raise UsageError(f"Give a regular expression of 1 to {LONGEST:,} characters.")
    if query.limit < 0:
        raise UsageError("The limit cannot be negative. Give 0 for all that one reply holds.")
    if not all(0 <= lines <= FARTHEST for lines in (query.before, query.after)):
        raise UsageError(f"Ask for 0 to {FARTHEST:,} lines before and after a hit.")
    try:
        return call("search", partial(run, root, paths, query, prefix), TIMEOUT_SECONDS)
    except Failed as error:
        raise AgentctxError(f"Cannot search {root}. {error} Search a smaller folder.") from None
