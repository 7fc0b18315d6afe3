"""A repository's commits since its first session, with those that are on no branch any more."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from agentctx.core.git import journal, log
from agentctx.core.git.log import Commit
from agentctx.core.git.repository import Repository
from agentctx.core.masking import masked

SHORT = 7  # Characters of the shortest id that git prints.
_USUAL_TRUNKS = "main", "master", "trunk", "develop"
_REVERTS = "^This reverts commit ([0-9a-f]{40,64})"


class History:
    def __init__(self, repository: Repository, since: int, printed: Collection[str]) -> None:
        """`printed` has the short ids that the sessions saw git print."""
        self.repository = repository
        self.selection = f"--since=@{since // 1000} +0000", *log.REFS, *log.heads(repository)
        self.live = log.commits(repository, "--date-order", *self.selection)
        recorded = journal.read(repository)
        self.made_here = dict.fromkeys(recorded, "") | log.made_here(repository)
        known = {id[:SHORT] for id in (*self.live, *self.made_here)}
        unseen = {id for id in printed if id[:SHORT] not in known}
        gone = log.named(repository, unseen | (self.made_here.keys() - self.live.keys())) | recorded
        self.commits = {id: each for id, each in gone.items() if each.committed >= since}
        self.commits |= self.live
        self._by_start = defaultdict(list)
        for id, commit in self.commits.items():
            self._by_start[id[:SHORT]].append(commit)
        ends = [id for name in self.trunks for id in self.tips.get(name, ())]
        self.trunk = self.ancestors(ends or [repository.head()])

    def find(self, short: str) -> Commit | None:
        found = [
            each for each in self._by_start.get(short[:SHORT], ()) if each.id.startswith(short)
        ]
        return found[0] if len(found) == 1 else None

    def subject(self, id: str) -> str:
        return masked(self.commits[id].subject)

    def in_order(self, ids: Iterable[str]) -> list[str]:
        """Return the commits as they were written, oldest first."""
        places = self._places
        return sorted(ids, key=lambda id: (self.commits[id].authored, -places.get(id, 0), id))

    def ancestors(self, ids: Iterable[str], without: Collection[str] = ()) -> set[str]:
        """Return these commits and all before them, stopping at any of `without`."""
        found, pending = set(), list(ids)
        while pending:
            if (id := pending.pop()) in self.commits and id not in found and id not in without:
                found.add(id)
                pending += self.commits[id].parents
        return found

    def only_on(self, branch: str) -> set[str]:
        """Return the branch's commits that the trunk lacks."""
        return self.ancestors(self.tips.get(branch, ()), self.trunk)

    @cached_property
    def tips(self) -> dict[str, list[str]]:
        """The latest commits of each branch, here and on the remotes."""
        tips = defaultdict(list)
        for id, name, _ in self._refs:
            if found := re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)", name):
                tips[found[1]].append(id)
        return dict(tips)

    @cached_property
    def fetched_pulls(self) -> dict[int, str]:
        """The latest commit of each pull request that was fetched by its number."""
        pattern = (
            r"refs/(?:heads/|remotes/(?:[^/]+/)?)?(?:pull|pr|merge-requests)/(\d{1,9})(?:/head)?"
        )
        matches = ((re.fullmatch(pattern, name), id) for id, name, _ in self._refs)
        return {int(found[1]): id for found, id in matches if found}

    @cached_property
    def trunks(self) -> set[str]:
        """The names of the branches that work is merged into."""
        defaults = {target.split("/", 3)[-1] for _, _, target in self._refs if target}
        return defaults | {name for name in _USUAL_TRUNKS if name in self.tips}

    @cached_property
    def unrelated(self) -> set[str]:
        """Commits that share no history with the code, such as a tool's data in a branch."""
        related = self.ancestors([self.repository.head()]).union(self.trunk, self.made_here)
        roots = [id for id, each in self.live.items() if not each.parents and id not in related]
        children = defaultdict(list)
        for commit in self.live.values() if roots else ():
            for parent in commit.parents:
                children[parent].append(commit.id)
        found = set()
        while roots:
            if (id := roots.pop()) not in found and id not in related:
                found.add(id)
                roots += children[id]
        return found

    @cached_property
    def user(self) -> set[str]:
        """The address and the name that git gives commits here. Empty if it has none."""
        asked = "config", "--get-regexp", r"^(user|author)\.(email|name)$"
        lines = self.repository.git(*asked, check=False).split("\n")
        return {value.lower() for line in lines if (value := line.partition(" ")[2])}

    @cached_property
    def reverts(self) -> dict[str, list[str]]:
        """For each commit that says so, the commits that it reverts."""
        return log.messages(self.repository, _REVERTS, *self.selection)

    def brought_by(self, merge: Commit) -> set[str]:
        """Return the commits that a merge added to its first parent."""
        # Both sides are walked back together, children first, until only shared commits are left.
        pending = {id: id != merge.parents[0] for id in merge.parents if id in self.live}
        found = set()
        while any(pending.values()):
            id = min(pending, key=self._places.__getitem__)
            if is_new := pending.pop(id):
                found.add(id)
            for parent in filter(self.live.__contains__, self.live[id].parents):
                pending[parent] = is_new and pending.get(parent, True)
        return found

    @cached_property
    def _places(self) -> dict[str, int]:
        return {id: place for place, id in enumerate(self.live)}

    @cached_property
    def _refs(self) -> list[list[str]]:
        listed = self.repository.git(
            "for-each-ref", "--format=%(objectname) %(refname) %(symref)", check=False
        )
        return [fields for line in listed.split("\n") if len(fields := line.split(" ")) == 3]


def author(commit: Commit) -> set[str]:
    return {commit.email, commit.name.lower()} - {""}
