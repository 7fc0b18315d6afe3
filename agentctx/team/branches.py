"""Holds back a branch name that a shared session picked up in a repository that is not shared."""

import os
from functools import cache

from agentctx.core.projects import place, storable
from agentctx.store import queries, sharing
from agentctx.store.database import Store
from agentctx.team import naming
from agentctx.team.consent import Choices


class Branches:
    def __init__(self, db: Store, choices: Choices, home: str) -> None:
        self._db, self._home, self._exclusions = db, home, choices.exclusions
        self._shared = {top for source in choices.shared() for top in source[:2]}
        self._seen = sharing.branches(db)
        self._project_at, self._branches_of = cache(self._find_project), cache(naming.branches)
        self.may_name = cache(self._may_name)

    def hidden(self, member: sharing.Member, main: sharing.Member) -> list[tuple[str, str]]:
        """Return the folders and branches of the thread's requests that are held back."""
        seen = self._seen.get(member.id, ())
        return sorted(pair for pair in seen if not self.may_name(member, main, *pair))

    def _may_name(
        self, member: sharing.Member, main: sharing.Member, cwd: str, branch: str
    ) -> bool:
        own = {name for where, name in self._seen.get(main.id, ()) if not where}
        folder = cwd or member.cwd or main.cwd
        if folder == main.cwd:
            # The store does not know the folder of a request that an earlier version read.
            may_have_moved = len(own) > 1 and branch in self._exclusions.branches
            return not may_have_moved or branch in self._branches_of(main.project)
        if self._exclusions.covers(folder):
            return False
        if project := self._project_at(folder):
            return project in self._shared
        return bool(own) and folder.startswith(f"{main.checkout}/")

    def _find_project(self, folder: str) -> str:
        """Return the folder's project, or an empty name where no repository is known."""
        if not os.path.isdir(folder) and (known := queries.place_at(self._db, folder)):
            return known.project
        project = storable(place(folder, self._home).project)
        return project if project != folder or os.path.isdir(folder) else ""
