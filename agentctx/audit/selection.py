"""Which of a session's requests and calls a report is about."""

from typing import NamedTuple

from agentctx.core import clock
from agentctx.core.events import Request


class Selection(NamedTuple):
    since: int = 0
    until: int = clock.FOREVER
    branch: str | None = None
    requests: frozenset[int] | None = None  # By key.

    def holds(self, at: int, request: Request | None) -> bool:
        """Return whether an event is selected, given the request that it is or that made it."""
        branch, key = (request.branch, request.key) if request else ("", None)
        is_listed = self.requests is None or key in self.requests
        return self.since <= at < self.until and self.branch in (None, branch) and is_listed


EVERYTHING = Selection()
