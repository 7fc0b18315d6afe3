"""Which history an audit-like operation is about, and the means to look at it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from agentctx.audit.collect import Collector
from agentctx.audit.selection import Selection
from agentctx.audit.sessions import Rules
from agentctx.audit.subjects import Namer
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.operations.base import Context, Result
from agentctx.store import queries
from agentctx.store.queries import Scope, Session


@dataclass
class ScopeParams:
    """The parameters that `audit`, its views and `whatif` have in common."""

    context: Context
    days: int = 30
    since: str | None = None
    until: str | None = None
    everywhere: bool = False
    repo: str | None = None
    agent: str | None = None
    reingest: bool = False
    redact: bool = False

    def __post_init__(self) -> None:
        if self.everywhere and self.repo is not None:
            raise UsageError("--all and --repo contradict each other. Give one of them.")
        start, end = clock.period(self.since, self.until, self.context.zone)
        self.rolling = bool(self.days) and self.since is None and self.until is None
        if self.rolling:
            start = max(0, clock.now() - self.days * clock.DAY) // clock.BUCKET * clock.BUCKET
        self.selection = Selection(start, end)

    def project(self) -> str | None:
        if self.repo is not None:
            return self.context.place(self.repo).project
        return None if self.everywhere else self.context.here().project

    def covered(self, project: str | None) -> Result:
        (since, until, _), zone = self.selection, self.context.zone
        return {
            "project": project,
            "agent": self.agent,
            "days": self.days if self.rolling else None,
            "since": clock.iso(since, zone) if since > 0 else None,
            "until": clock.iso(until - 1, zone) if self.until is not None else None,
        }


class AuditQuery(ScopeParams):
    """A question about this machine's store, which it brings up to date."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.ingest = self.context.catch_up(self.reingest)
        if self.redact:
            self.ingest["skipped"]["files"] = []
        self.scope = Scope(*self.selection[:2], self.project(), self.agent)
        self.rules = Rules(self.context.prices, self.context.settings.audit)
        self.collector = Collector(self.context.db, self.rules, self.context.progress)

    def sessions(self) -> list[Session]:
        return queries.sessions(self.context.db, self.scope)

    def prepare(self) -> None:
        self.collector.prepare(self.scope)

    @cached_property
    def name(self) -> Namer:
        project = self.scope.project
        projects = {project} if project else queries.projects(self.context.db)
        return Namer(projects, self.redact)

    def framed(self, result: Result) -> Result:
        """The result, with what it covers and what there is to say about its input."""
        project = self.scope.project and self.name.hide("project", self.scope.project)
        return {"scope": self.covered(project), **result, "ingest": self.ingest}

    def elsewhere(self) -> Result:
        return wider(self.scope, lambda scope: len(queries.sessions(self.context.db, scope)))


def wider(scope: Scope, sessions: Callable[[Scope], int]) -> Result:
    """For an empty report: how many sessions a wider one would have."""
    return {
        "at_other_times": sessions(scope._replace(since=0, until=clock.FOREVER)),
        "in_all_projects": sessions(scope._replace(project=None)),
        "in_all": sessions(Scope()),
    }
