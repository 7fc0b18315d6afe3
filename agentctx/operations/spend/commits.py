"""Spend by commit and by pull request."""

import os
from collections.abc import Iterable
from pathlib import Path

from agentctx.audit.commits import project as linking
from agentctx.audit.commits.project import Project
from agentctx.audit.commits.rows import Rows
from agentctx.audit.subjects import Namer
from agentctx.core.git.command import GitError
from agentctx.core.git.repository import Repository
from agentctx.operations import summarising
from agentctx.operations.base import Context
from agentctx.store import queries
from agentctx.store.queries import Scope, Session


class CommitLedger:
    """Links the projects of a scope. Make it outside a snapshot, and ask it within one."""

    def __init__(self, context: Context, scope: Scope, name: Namer | None = None) -> None:
        self._context, self._scope, self._name = context, scope, name or Namer(set())
        self._collector = summarising.collector_of(context)
        for path in self._paths():
            summarising.prepare(context, Scope(project=path), ["trail"])

    def rows(self) -> Rows:
        projects = [self._project(path) for path in self._paths()]
        return Rows(projects, self._scope, self._name, self._context.zone)

    def _paths(self) -> list[str]:
        return sorted({each.project for each in queries.sessions(self._context.db, self._scope)})

    def _project(self, path: str) -> Project:
        context = self._context
        sessions = queries.sessions(context.db, Scope(project=path))
        trails = list(map(self._collector.trail, sessions))
        try:
            if repository := repository_of(path, sessions):
                return linking.linked(repository, sessions, trails, context.caller.home)
        except GitError as error:
            context.warn(f"Commits were left out. {self._name.hide('error', str(error))}")
        return linking.without_git(path, sessions, trails)


def repository_of(project: str, sessions: Iterable[Session]) -> Repository | None:
    """Return a checkout of the project, if one is left. Raise if git refuses to read it."""
    for folder in dict.fromkeys([project, *(each.checkout for each in sessions)]):
        if os.path.isabs(folder) and os.path.exists(f"{folder}/.git"):
            (repository := Repository(Path(folder))).git("rev-parse", "--git-dir")
            return repository
    return None
