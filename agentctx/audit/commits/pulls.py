"""Finds pull requests and their commits, in merges, squashes and the sessions that opened them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from agentctx.audit.commits.history import History
from agentctx.audit.commits.trail import Opened
from agentctx.core import clock
from agentctx.core.git import identity, log
from agentctx.core.git.log import Commit
from agentctx.core.masking import masked

# The subjects that GitHub, Bitbucket, Azure DevOps and Gitea write, and last that of a squash.
_SUBJECTS = [
    re.compile(pattern.replace("NUMBER", r"(?P<number>\d{1,9})"))
    for pattern in (
        r"Merge pull request #NUMBER from (?:[^/\s]+/)?(?P<branch>\S+).*",
        r"Merged in (?P<branch>\S+) \(pull request #NUMBER\)",
        r"Merged PR NUMBER: (?P<title>.*)",
        r"Merge pull request '(?P<title>.*)' \(#NUMBER\) from (?P<branch>\S+) .*",
        r"(?P<title>.*) \(#NUMBER\)",
    )
]
_GITLAB = "^See merge request [^ ]*!([0-9]{1,9})$"
_GITLAB_BRANCH = re.compile(r"Merge branch '(\S+)' into")


@dataclass
class Pull:
    number: int
    title: str = ""
    branch: str = ""
    merge: Commit | None = None  # Or the squash.
    opened_at: int = 0
    in_git: bool = True  # False if only a transcript knows of it.
    commits: set[str] = field(default_factory=set)

    @property
    def closed_at(self) -> int:
        return self.merge.committed if self.merge else clock.FOREVER


class Pulls:
    """A repository's pull requests. A commit belongs to one of them at most."""

    def __init__(self, history: History, opened: Iterable[Opened], project: str) -> None:
        self._history = history
        self.by_number: dict[int, Pull] = {}
        self.of_commit: dict[str, Pull] = {}
        self._merged()
        for number, tip in sorted(history.fetched_pulls.items()):
            pull = self.by_number.setdefault(number, Pull(number))
            self._claim(pull, history.ancestors([tip], history.trunk))
        names = {identity.last_part(remote) for remote in identity.read(project).remotes}
        for each in sorted(opened, key=lambda each: (each.at, each.name)):
            repository, _, number_text = each.name.rpartition("#")
            if not names or repository in names:
                number = int(number_text)
                pull = self.by_number.setdefault(number, Pull(number, in_git=False))
                pull.opened_at = pull.opened_at or each.at
                pull.branch = pull.branch or (each.branch if self._is_topic(each.branch) else "")
        self._by_branch: dict[str, list[Pull]] = {}
        for pull in self.by_number.values():
            self._by_branch.setdefault(pull.branch, []).append(pull)

    def squashes(self) -> dict[str, list[Commit]]:
        """Return the commits that each branch was squashed into, oldest first."""
        found: dict[str, list[Commit]] = {}
        for pull in sorted(self.by_number.values(), key=lambda each: each.closed_at):
            if pull.branch and pull.merge and not pull.merge.parents[1:]:
                found.setdefault(pull.branch, []).append(pull.merge)
        return found

    def add_unmerged(self, branches: dict[str, str]) -> None:
        """Add the commits of requests that git shows no merge of, by the branch they were on."""
        unmerged = [pull for pull in self.by_number.values() if pull.branch and not pull.merge]
        for id, branch in branches.items():
            pull = self.on_branch(branch, self._history.commits[id].authored)
            if pull and not pull.merge:
                self._claim(pull, [id])
        # Of stacked branches, the shorter has the commits that both hold.
        held = [(self._history.only_on(pull.branch), pull) for pull in unmerged]
        for commits, pull in sorted(held, key=lambda pair: (len(pair[0]), -pair[1].number)):
            self._claim(pull, commits)

    def on_branch(self, branch: str, at: int) -> Pull | None:
        """Return the request that work on a branch was for. A branch's name may be used again."""
        if not self._is_topic(branch):
            return None
        fitting = [each for each in self._by_branch.get(branch, ()) if at <= each.closed_at]
        merged = min(fitting, key=lambda each: each.closed_at, default=None)
        if not merged or merged.merge:
            return merged
        following = [each for each in fitting if each.opened_at >= at]
        if following:
            return min(following, key=lambda each: each.opened_at)
        return max(fitting, key=lambda each: each.opened_at)

    def _is_topic(self, branch: str) -> bool:
        """Return False for the trunk, and for what agents and git call a detached HEAD."""
        return branch not in ("", "HEAD", "detached", *self._history.trunks)

    def _merged(self) -> None:
        history = self._history
        on_gitlab = log.messages(history.repository, _GITLAB, *history.selection)
        # Merges come first, as "(#12)" on a commit within one is more likely an issue's number.
        oldest_first = [*history.live.values()][::-1]
        for commit in sorted(oldest_first, key=lambda each: len(each.parents) < 2):
            is_merge = len(commit.parents) > 1
            if not is_merge and (commit.id in self.of_commit or commit.id not in history.trunk):
                continue
            if said := _announced(commit, on_gitlab.get(commit.id, [])):
                number = int(said["number"])
                title, branch = masked(said.get("title", "")), said.get("branch", "")
                pull = self.by_number.setdefault(number, Pull(number, title, branch, commit))
                self._claim(pull, {commit.id} | (history.brought_by(commit) if is_merge else set()))
        untitled = {p.merge.id: p for p in self.by_number.values() if p.merge and not p.title}
        for id, title in log.titles(history.repository, untitled).items():
            untitled[id].title = masked(title)

    def _claim(self, pull: Pull, commits: Iterable[str]) -> None:
        for id in commits:
            if self.of_commit.setdefault(id, pull) is pull:
                pull.commits.add(id)


def _announced(commit: Commit, gitlab_numbers: list[str]) -> dict[str, str] | None:
    """Return the number of the request that the commit merges, and its title or branch."""
    if gitlab_numbers:
        branch = _GITLAB_BRANCH.match(commit.subject)
        return {"number": gitlab_numbers[-1], "branch": branch[1] if branch else ""}
    matches = (pattern.fullmatch(commit.subject) for pattern in _SUBJECTS)
    return next((found.groupdict() for found in matches if found), None)
