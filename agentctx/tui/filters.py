"""Which history the dashboard is looking at."""

from typing import NamedTuple

from agentctx.api.context import InRepo
from agentctx.api.scope import ScopeParams
from agentctx.core import agents
from agentctx.core.formats import plural

PERIODS = 1, 7, 30, 90, 0
AGENTS = None, *agents.AGENTS


class Filters(NamedTuple):
    days: int = 30
    everywhere: bool = False
    repo: str | None = None  # Fixes, notes and tasks are about it even with `everywhere`.
    agent: str | None = None

    def scope(self) -> ScopeParams:
        repo = None if self.everywhere else self.repo
        return ScopeParams(self.days, everywhere=self.everywhere, repo=repo, agent=self.agent)

    def checkout(self) -> InRepo:
        return InRepo(self.repo)

    def with_next_period(self) -> "Filters":
        longer = (days for days in PERIODS if days > self.days)
        return self._replace(days=next(longer, 0))

    def with_next_agent(self) -> "Filters":
        return self._replace(agent=AGENTS[(AGENTS.index(self.agent) + 1) % len(AGENTS)])

    def described_checkout(self) -> str:
        return self.repo or "this repository"

    def described(self) -> str:
        where = "all projects" if self.everywhere else self.repo or "this project"
        when = f"last {plural(self.days, 'day')}" if self.days else "all time"
        return ", ".join(filter(None, [when, self.agent, where]))
