"""Which history an audit-like operation is about, and the means to look at it."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from agentctx.api.scope import Covered, Elsewhere, Scoped, ScopeParams
from agentctx.audit.collect import AUDITED, Collector
from agentctx.audit.selection import Selection
from agentctx.audit.sessions import Rules
from agentctx.audit.subjects import Namer
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.core.memo import Memo
from agentctx.operations import skims, summarising
from agentctx.operations.base import Context
from agentctx.store import queries
from agentctx.store.queries import Scope, Session
from agentctx.store.summaries import Part

_sessions: Memo[list[Session]] = Memo(8)
_projects: Memo[set[str]] = Memo(1)


class Query:
    """The period and the project that the parameters stand for."""

    def __init__(self, context: Context, asked: ScopeParams) -> None:
        if asked.everywhere and asked.repo is not None:
            raise UsageError("--all and --repo contradict each other. Give one of them.")
        self.context, self.asked = context, asked
        start, end = clock.period(asked.since, asked.until, context.zone)
        self._rolling = bool(asked.days) and asked.since is None and asked.until is None
        if self._rolling:
            start = max(0, clock.now() - asked.days * clock.DAY) // clock.BUCKET * clock.BUCKET
        self.selection = Selection(start, end)

    def project(self) -> str | None:
        if self.asked.repo is not None:
            return self.context.place(self.asked.repo).project
        return None if self.asked.everywhere else self.context.here().project

    def covered(self, project: str | None, name: Namer) -> Covered:
        (since, until), zone = self.selection[:2], self.context.zone
        return {
            "project": project and name.hide("project", project),
            "agent": self.asked.agent,
            "days": self.asked.days if self._rolling else None,
            "since": clock.iso(since, zone) if since > 0 else None,
            "until": clock.iso(until - 1, zone) if self.asked.until is not None else None,
        }


class AuditQuery(Query):
    """A query of this machine's store. Making one brings the store up to date."""

    def __init__(self, context: Context, asked: ScopeParams, skims_earlier: bool = False) -> None:
        """With `skims_earlier`, the sessions of other times and projects may lack their events."""
        super().__init__(context, asked)
        self.ingest = context.catch_up(asked.reingest, self.selection.since if skims_earlier else 0)
        if asked.redact:
            self.ingest["skipped"]["files"] = []
        self.scope = Scope(*self.selection[:2], self.project(), asked.agent)
        if skims_earlier:
            if self.scope.project:  # Its lessons come from sessions of any age.
                skims.complete(context, Scope(project=self.scope.project))
            skims.complete(context, Scope(self.scope.since))
        self.rules = Rules(context.prices, context.settings.audit)
        self.collector = Collector(context.db, self.rules, context.progress)

    def sessions(self, scope: Scope | None = None) -> list[Session]:
        """Return the sessions of this scope or of another. The list must not be changed."""
        work = partial(queries.sessions, self.context.db, scope := scope or self.scope)
        return self.context.remembered(_sessions, scope, work)

    def prepare(self, parts: Sequence[Part] = AUDITED) -> None:
        summarising.prepare(self.context, self.scope, parts)

    @cached_property
    def name(self) -> Namer:
        project = self.scope.project
        every = partial(queries.projects, self.context.db)
        projects = {project} if project else self.context.remembered(_projects, None, every)
        return Namer(projects, self.asked.redact)

    def frame(self, empty: bool = False) -> Scoped:
        """Return the fields that say what a result covers. An `empty` one gets wider counts."""
        frame = Scoped(scope=self.covered(self.scope.project, self.name), ingest=self.ingest)
        if empty:
            db = self.context.db
            frame["sessions_elsewhere"] = wider(self.scope, lambda s: len(queries.sessions(db, s)))
        return frame


def wider(scope: Scope, count_sessions: Callable[[Scope], int]) -> Elsewhere:
    """Return how many sessions wider scopes have, for a report that is empty."""
    return {
        "at_other_times": count_sessions(scope._replace(since=0, until=clock.FOREVER)),
        "in_all_projects": count_sessions(scope._replace(project=None)),
        "in_all": count_sessions(Scope()),
    }
