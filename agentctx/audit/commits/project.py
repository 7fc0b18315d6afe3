"""Puts one project's sessions, commits and pull requests together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from agentctx.api.commits import Basis, State
from agentctx.api.usage import Fate
from agentctx.audit.commits import rewrites
from agentctx.audit.commits.history import History
from agentctx.audit.commits.links import Clue, Linker
from agentctx.audit.commits.pulls import Pulls
from agentctx.audit.commits.shares import share_out
from agentctx.audit.commits.trail import Stretch, Trail
from agentctx.core import clock
from agentctx.core.git import log
from agentctx.core.git.repository import Repository
from agentctx.store.queries import Session

STRENGTHS: tuple[Basis, ...] = get_args(Basis)


class Share(NamedTuple):
    """Some requests, and what they led to."""

    session: Session
    stretch: Stretch
    fate: Fate
    commit: str | None = None
    pull: int | None = None


class Evidence(NamedTuple):
    session: Session
    at: int
    basis: Basis
    about: str  # The commit, as it was then.


@dataclass
class Project:
    """Commits are named by the version that counts, except in `successors`."""

    path: str
    shares: list[Share] = field(default_factory=list)
    history: History | None = None
    pulls: Pulls | None = None
    evidence: dict[str, list[Evidence]] = field(default_factory=dict)  # The strongest first.
    successors: dict[str, str] = field(default_factory=dict)
    reverted: set[str] = field(default_factory=set)
    branches: dict[str, str] = field(default_factory=dict)  # Where each commit was made.

    def state(self, commit: str) -> State:
        if self.history and commit not in self.history.live:
            return "dropped"
        return "reverted" if commit in self.reverted else "kept"

    def counting(self, commit: str) -> str:
        return self.successors.get(commit, commit)

    def evidence_for(self, commit: str) -> list[Evidence]:
        """Return a commit's evidence. One that went into a squash has only its own part."""
        found = self.evidence.get(self.counting(commit), [])
        if commit not in self.successors or not self.history:
            return found
        commits = self.history.commits
        return [each for each in found if commits[each.about].authored == commits[commit].authored]


def without_git(path: str, sessions: Sequence[Session], trails: Sequence[Trail]) -> Project:
    pairs = zip(sessions, trails, strict=True)
    return Project(
        path, [Share(s, each, "no_repository") for s, t in pairs for each in t.stretches]
    )


def linked(
    repository: Repository, sessions: Sequence[Session], trails: Sequence[Trail], home: str
) -> Project:
    """Link all of a project's sessions, so that no report's period changes a link."""
    path, printed = sessions[0].project, {id: name for t in trails for name, id in t.branches}
    history = History(repository, min(each.first_at for each in sessions) - clock.DAY, printed)
    pulls = Pulls(history, (each for trail in trails for each in trail.opened), path)
    project = Project(path, history=history, pulls=pulls)
    clues = _clues(project, history, Linker(history, trails, path, home), pulls)
    by_session, evidence = defaultdict(list), defaultdict(list)
    for clue in sorted(clues, key=lambda each: (STRENGTHS.index(each.basis), -each.stretch.at)):
        commit = clue.commit and project.counting(clue.commit)
        by_session[clue.session].append(clue._replace(commit=commit))
        if commit and clue.commit:
            found = Evidence(sessions[clue.session], clue.stretch.at, clue.basis, clue.commit)
            evidence[commit].append(found)
            project.branches.setdefault(commit, clue.stretch.branch)
    project.evidence = dict(evidence)
    for short, branch in printed.items():
        if made := history.find(short):
            project.branches[project.counting(made.id)] = branch
    pulls.add_unmerged(project.branches)
    for index, (session, trail) in enumerate(zip(sessions, trails, strict=True)):
        for stretch, led_to in share_out(trail.stretches, by_session[index]):
            project.shares.append(_share(project, pulls, session, stretch, led_to))
    return project


def _clues(project: Project, history: History, linker: Linker, pulls: Pulls) -> list[Clue]:
    """Return all clues, and note in the project what became of the commits."""
    merged_as = pulls.squashes()
    # A forge may sign the squash of the user's request with another address.
    squashed = [p.merge for p in pulls.by_number.values() if p.merge and p.opened_at]
    log.add_files(history.repository, squashed)
    clues, copied = linker.clues(merged_as), rewrites.copies(history)
    among = [each for each in (*linker.own, *squashed) if each.id not in copied]
    known = {copied.get(clue.commit, clue.commit) for clue in clues if clue.commit}
    squashes = rewrites.squashes(history, known, among)
    project.successors = {old: squashes.get(new, new) for old, new in copied.items()} | squashes
    project.reverted = rewrites.reverted(history, among, copied)
    known.update(squashes.values())
    guessable = (c for c in linker.own if c.id in history.live and c.id not in history.reverts)
    unlinked = [each for each in guessable if project.counting(each.id) not in known]
    return clues + list(linker.guesses(unlinked))


def _share(
    project: Project, pulls: Pulls, session: Session, stretch: Stretch, clue: Clue | None
) -> Share:
    commit = clue and clue.commit
    fate: Fate = project.state(commit) if commit else "uncommitted" if clue else "no_edits"
    pull = pulls.of_commit.get(commit or "")
    if not pull and fate not in ("kept", "reverted"):  # Reviews and dead ends on its branch.
        pull = pulls.on_branch(stretch.branch, stretch.at)
    return Share(session, stretch, fate, commit, pull.number if pull else None)
