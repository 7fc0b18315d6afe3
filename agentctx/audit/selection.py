"""Which of a session's requests and calls a report is about."""

from typing import NamedTuple

from agentctx.core import clock


class Selection(NamedTuple):
    since: int = 0
    until: int = clock.FOREVER
    branch: str | None = None

    def holds(self, at: int, branch: str) -> bool:
        return self.since <= at < self.until and self.branch in (None, branch)


EVERYTHING = Selection()
