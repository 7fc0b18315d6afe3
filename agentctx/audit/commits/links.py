"""Finds the commits that a session made, and the commit that took each of its edits."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from agentctx.api.commits import Basis
from agentctx.audit.commits.history import History, author
from agentctx.audit.commits.trail import CommitCall, Stretch, Touch, Trail
from agentctx.core import clock
from agentctx.core.git import log
from agentctx.core.git.log import Commit
from agentctx.core.projects import place, storable

SECOND = 1000  # git's times are cut to whole seconds.
WAIT = 3 * clock.DAY  # An edit may lie uncommitted over a weekend.
# For a guess: how long before the commit a session may have edited one of its files, or read one.
NEAR_EDIT, NEAR_READ = clock.DAY, 15 * clock.MINUTE
_AT = attrgetter("at")


class Clue(NamedTuple):
    """Something that a stretch of a session did towards a commit."""

    session: int  # The index of its trail.
    stretch: Stretch
    commit: str | None  # None for an edit that no commit took.
    basis: Basis


class _Call(NamedTuple):
    session: int
    stretch: Stretch
    call: CommitCall


class _Use(NamedTuple):
    """An edit or a read of one of the repository's files."""

    at: int
    session: int
    stretch: Stretch
    path: str  # Within the repository.
    worktree: str  # Empty if it is not known as one of the repository's.
    discarded_at: int


class Linker:
    def __init__(self, history: History, trails: Sequence[Trail], project: str, home: str) -> None:
        self._history, self._trails, self._project = history, trails, project
        self._place = cache(lambda folder: place(folder, home))
        self._within = cache(self._locate)
        self._discards_of = cache(self._find_discards)
        self._discards: defaultdict[str, list[int]] = defaultdict(list)
        for discard in (each for trail in trails for each in trail.discards):
            self._discards[discard.path].append(discard.at)
        self._stretches = [(i, each) for i, t in enumerate(trails) for each in t.stretches]
        calls = [_Call(*pair, call) for pair in self._stretches for call in pair[1].calls]
        printed = list(self._by_id(calls))
        self.own = self._own_commits(printed)
        log.add_files(history.repository, self.own)
        self._made = printed + list(self._by_time(calls, [commit for _, _, commit in printed]))
        self._makers: defaultdict[str, set[int]] = defaultdict(set)
        self._authors: defaultdict[int, set[str]] = defaultdict(set)
        self._worktrees = dict(history.made_here)
        for clue, call, commit in self._made:
            self._makers[commit.id].add(clue.session)
            self._authors[clue.session] |= author(commit) | history.user
            if not self._worktrees.get(commit.id):
                self._worktrees[commit.id] = self._within(f"{call.cwd}/.", "")[1]
        self._edits = list(self._uses("edits"))

    def clues(self, squashes: dict[str, list[Commit]]) -> list[Clue]:
        """Return all evidence. `squashes` has the commits that each branch was merged as."""
        changes = self._changes()
        found = [clue for clue, _, _ in self._made]
        for edit in self._edits:
            late = squashes.get(edit.stretch.branch, [])
            taker = self._taker(edit, changes.get(edit.path, []), late)
            found.append(Clue(edit.session, edit.stretch, taker, "edits"))
        return found

    def guesses(self, unlinked: list[Commit]) -> Iterator[Clue]:
        """Yield, for each commit, the session that had just edited its files, or else read them.

        A transcript does not show what a script, a formatter or the user then changed in them.
        """
        edits, reads = (
            _by_path(self._edits),
            _by_path(list(self._uses("reads")) if unlinked else []),
        )
        for commit in unlinked:
            end = commit.authored + SECOND
            for uses, reach in ((edits, NEAR_EDIT), (reads, NEAR_READ)):
                near = [
                    use
                    for path in commit.files
                    for use in _between(uses.get(path, []), end - reach, end)
                    if end <= use.discarded_at and self._fits(use, commit)
                ]
                if last := max(near, key=lambda use: use[:2], default=None):
                    yield Clue(last.session, last.stretch, commit.id, "nearby")
                    break

    def _by_id(self, calls: list[_Call]) -> Iterator[tuple[Clue, CommitCall, Commit]]:
        for session, stretch, call in calls:
            for commit in filter(None, map(self._history.find, call.printed)):
                # Another command may print an old log, with the output of an earlier commit in it.
                if call.is_commit or call.start - SECOND < commit.committed <= call.end:
                    yield Clue(session, stretch, commit.id, "id"), call, commit

    def _own_commits(self, printed: list[tuple[Clue, CommitCall, Commit]]) -> list[Commit]:
        """Return the commits that may be the user's. No other is linked by time or by files."""
        history = self._history
        names = history.user.union(*(author(commit) for _, _, commit in printed))
        return [
            commit
            for id, commit in history.commits.items()
            if len(commit.parents) < 2 and id not in history.unrelated
            if not history.user or author(commit) & names or id in history.made_here
        ]

    def _by_time(
        self, calls: list[_Call], printed: list[Commit]
    ) -> Iterator[tuple[Clue, CommitCall, Commit]]:
        """Yield the commits that were written, or amended, while a session ran `git commit`."""
        written = sorted((each.authored, each.id) for each in self.own)
        amended = sorted({*written, *((each.committed, each.id) for each in self.own)})
        found: dict[tuple[int, str], _Call] = {}
        # Where calls overlap, as when one waited for approval, the shortest has the best claim.
        for each in sorted(calls, key=lambda each: each.call.start - each.call.end):
            if (call := each.call).is_commit:
                moments = amended if call.amends else written
                first = bisect_left(moments, (call.start - SECOND + 1,))
                found |= dict.fromkeys(moments[first : bisect_left(moments, (call.end + 1,))], each)
        for commit in printed:  # It is known which call made it.
            found.pop((commit.committed, commit.id), None)
        for (_, id), (session, stretch, call) in found.items():
            if not (call.printed and all(map(self._history.find, call.printed))):
                yield Clue(session, stretch, id, "time"), call, self._history.commits[id]

    def _changes(self) -> dict[str, list[tuple[int, str]]]:
        """Return, for each path, when which commit took the file's changes."""
        changes, seen = defaultdict[str, list[tuple[int, str]]](list), set()
        for commit in sorted(self.own, key=lambda each: (each.committed, each.id)):
            # An amend takes changes too. A rebase on a server has the same times, and takes none.
            is_local = commit.id in self._worktrees
            moments = {commit.authored, commit.committed if is_local else commit.authored}
            for path, blobs in commit.files.items():
                if (change := (commit.authored, path, blobs)) not in seen:
                    seen.add(change)
                    changes[path] += ((moment, commit.id) for moment in moments)
        return {path: sorted(each) for path, each in changes.items()}

    def _taker(self, edit: _Use, changes: list[tuple[int, str]], late: list[Commit]) -> str | None:
        """Return the next commit of the edit's file, or else one of the `late` ones that has it."""
        for moment, id in changes[bisect_left(changes, (edit.at - SECOND + 1,)) :]:
            commit = self._history.commits[id]
            is_new = not commit.files[edit.path].partition(" ")[0].strip("0")
            if moment > edit.discarded_at and not is_new:  # git leaves an untracked file alone.
                return None
            if self._fits(edit, commit):
                if moment <= edit.at + WAIT or edit.session in self._makers.get(id, ()):
                    return id
                break
        return next((c.id for c in late if c.committed >= edit.at and edit.path in c.files), None)

    def _fits(self, use: _Use, commit: Commit) -> bool:
        """Return False if the commit is known to be another person's, or another worktree's."""
        if use.session in self._makers.get(commit.id, ()):
            return True
        authors, worktree = self._authors.get(use.session), self._worktrees.get(commit.id)
        is_elsewhere = worktree and use.worktree and worktree != use.worktree
        return not is_elsewhere and (not authors or bool(authors & author(commit)))

    def _uses(self, kind: str) -> Iterator[_Use]:
        for session, stretch in self._stretches:
            checkout = self._trails[session].checkouts[stretch.thread]
            for touch in getattr(stretch, kind):
                path, worktree = self._within(touch.path, checkout)
                if path:
                    until = self._discarded(touch) if kind == "edits" else clock.FOREVER
                    yield _Use(touch.at, session, stretch, path, worktree, until)

    def _discarded(self, edit: Touch) -> int:
        """Return when a session next threw away the file's uncommitted changes."""
        return next((at for at in self._discards_of(edit.path) if at > edit.at), clock.FOREVER)

    def _find_discards(self, file: str) -> list[int]:
        worktree = self._within(file, "")[1]  # One may lie within another's folder.
        return sorted(
            at
            for path, times in self._discards.items()
            if f"{file}/".startswith(f"{path}/") and self._within(f"{path}/.", "")[1] == worktree
            for at in times
        )

    def _locate(self, path: str, checkout: str) -> tuple[str, str]:
        """Return a file's path within the repository, and its worktree. Either may be empty."""
        folder, name = os.path.split(path)
        if storable((found := self._place(folder)).project) == self._project:
            real = os.path.join(os.path.realpath(folder), name)
            return storable(os.path.relpath(real, found.checkout)), found.checkout
        is_inside = checkout and path.startswith(
            checkout + "/"
        )  # The folder has moved, or is gone.
        return storable(path[len(checkout) + 1 :]) if is_inside else "", ""


def _by_path(uses: list[_Use]) -> dict[str, list[_Use]]:
    found = defaultdict(list)
    for use in sorted(uses, key=_AT):
        found[use.path].append(use)
    return found


def _between(uses: list[_Use], start: int, end: int) -> list[_Use]:
    return uses[bisect_left(uses, start, key=_AT) : bisect_left(uses, end, key=_AT)]
