"""Finds commits whose messages read like decisions."""

import re
from typing import NamedTuple

from agentctx.core.git import history
from agentctx.core.git.history import Commit
from agentctx.core.git.repository import Repository

MOST = 20
_CHOICE = re.compile(
    r"\b(?:(?:switch|migrat|standardi[sz])\w*\b.{0,60}\b(?:to|on)"
    r"|replac\w+\b.{1,60}\b(?:with|by)|(?:prefer|cho+se)\b.{1,60}\bover"
    r"|(?:us|stor|keep|mov)\w*\b.{1,60}\b(?:instead of|rather than)|drop\w*\b.{0,30}\bsupport"
    r"|in favou?r of|adopt\w*|deprecat\w+|stop using|decided?|decision:)(?!\w)",
    re.I,
)
_STATED = re.compile(r"^(?:decision|adr|breaking[ -]change):|\bwe (?:decided|chose)\b", re.I | re.M)
_ROUTINE = re.compile(
    r"^(?:revert|merge|bump|fixup!|squash!|wip\b|(?:style|tests?)[:(])|\btypos?\b", re.I
)
_TRAILER = re.compile(r"^[A-Za-z]+(?:-[A-Za-z]+)+: .*$", re.M)


class Candidate(NamedTuple):
    commit: str
    at: int
    title: str
    reason: str


def recent(repository: Repository, since: int) -> list[Commit]:
    """Return the commits after `since`, which is in seconds, newest first."""
    return history.commits(repository, f"--max-age={since}", "--no-merges", changes=False)


def candidates(commits: list[Commit], chosen: dict[str, str] | None) -> list[Candidate]:
    """Return likely decisions, oldest first. `chosen` has a model's sentences, if any."""
    found = []
    for commit in reversed(commits):
        subject, _, body = without_trailers(commit.message).partition("\n")
        worded = not _ROUTINE.search(subject) and (
            _CHOICE.search(subject[:300]) or _STATED.search(body)
        )
        if worded if chosen is None else commit.id in chosen:
            title = chosen[commit.id] if chosen else subject.strip()[:300]
            found.append(Candidate(commit.id, commit.at, title, " ".join(body.split())[:500]))
    return found


def without_trailers(message: str) -> str:
    subject, _, body = message.partition("\n")
    return f"{subject}\n{_TRAILER.sub('', body)}".strip()


def changed_files(repository: Repository, candidate: Candidate) -> list[str]:
    """Return the commit's files, or none if too many to say what the decision is about."""
    commits = history.commits(repository, "--max-count=1", candidate.commit)
    paths = [change.path for commit in commits for change in commit.changes if change.after]
    return paths if len(paths) <= 4 else []
