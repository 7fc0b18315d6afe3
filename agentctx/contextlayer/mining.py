"""Finds commits whose messages read like decisions."""

import re
from collections import Counter
from typing import NamedTuple

from agentctx.contextlayer import manifests
from agentctx.core.formats import shorten
from agentctx.core.git import history
from agentctx.core.git.history import Commit
from agentctx.core.git.repository import Repository
from agentctx.reading import kinds

MOST = 20
LEAST_LINES = 60  # Of source, added or removed by a commit that is no small edit.
RENAMED = 0.8  # The share of changed lines that differ only in names, in a mere renaming.
LONGEST_REASON = 300  # Characters.

# A choice between two things, which may as well be about one line.
_CHOICE = re.compile(
    r"\b(?:(?:switch|migrat)\w*\b.{0,60}\b(?:to|on)"
    r"|replac\w+\b.{1,60}\b(?:with|by)|(?:prefer|cho+se)\b.{1,60}\bover"
    r"|(?:us|stor|keep|mov)\w*\b.{1,60}\b(?:instead of|rather than)|in favou?r of)(?!\w)",
    re.I,
)
# A rule for the future, however small the commit.
_POLICY = re.compile(
    r"\b(?:standardi[sz]\w*\b.{0,60}\b(?:to|on)|drop\w*\b.{0,30}\bsupport|adopt\w*"
    r"|(?:^|(?<=: ))deprecate|stop using|decided|decision:)(?!\w)",
    re.I,
)
_STATED = re.compile(r"^(?:decision|adr|breaking[ -]change):|\bwe (?:decided|chose)\b", re.I | re.M)
_ROUTINE = re.compile(
    r"^(?:revert|merge|bump|fixup!|squash!|wip\b|(?:style|tests?|docs)[:(])|\b(?:typos?\b|renam)",
    re.I,
)
_OF_DETAIL = re.compile(r"^(?i:fix|perf|refactor|chore|ci)\b|[`_]|\w[.(\[]\w|\(\)|\b[a-z]+[A-Z]")
_TRAILER = re.compile(r"^[A-Za-z]+(?:-[A-Za-z]+)+: .*$", re.M)


class Candidate(NamedTuple):
    commit: str
    at: int
    title: str
    reason: str
    is_clear: bool  # Its words make it a decision, whatever it changed.


def recent(repository: Repository, since: int) -> list[Commit]:
    """Return the commits after `since`, which is in seconds, newest first."""
    return history.commits(repository, f"--max-age={since}", "--no-merges", changes=False)


def candidates(commits: list[Commit], chosen: dict[str, str] | None) -> list[Candidate]:
    """Return likely decisions, oldest first. `chosen` has a model's sentences, if any."""
    found = []
    for commit in reversed(commits):
        subject, _, body = without_trailers(commit.message).partition("\n")
        is_clear = bool(chosen or _POLICY.search(subject[:300]) or _STATED.search(body))
        worded = not _ROUTINE.search(subject) and (is_clear or _CHOICE.search(subject[:300]))
        if worded if chosen is None else commit.id in chosen:
            title = chosen[commit.id] if chosen else subject.strip()[:300]
            reason = shorten(" ".join(body.strip().partition("\n\n")[0].split()), LONGEST_REASON)
            found.append(Candidate(commit.id, commit.at, title, reason, is_clear))
    return found


def is_weighty(repository: Repository, candidate: Candidate) -> bool:
    """Return whether the commit did more than rename things or edit a few lines."""
    if candidate.is_clear:
        return True
    options = (
        "--format= -U0 -M --no-color --no-ext-diff --no-textconv --src-prefix=a/ --dst-prefix=b/"
    )
    diff = repository.git("show", *options.split(), candidate.commit, check=False)
    added: Counter[str] = Counter()
    removed: Counter[str] = Counter()
    for part in f"\n{diff}".split("\ndiff --git ")[1:]:
        header, _, hunks = part.partition("\n@@")
        path = header.partition("\n")[0].rpartition("b/" if '"' in header else " b/")[2].strip('"')
        if manifests.lists_dependencies(path):
            return True
        if kinds.role_of(path, kinds.format_of(path)) == "source":
            for sign, line in re.findall(r"^([+-])\s*?(\S.*)", hunks, re.M):
                (added if sign == "+" else removed)[re.sub(r"[\w\s./-]+", "", line)] += 1
    lines = added.total() + removed.total()
    if not diff:  # As in a partial clone. Only the words are left to go by.
        return True
    if lines and 2 * (added & removed).total() >= RENAMED * lines:
        return False
    # A small commit can still choose a technology, which has a capital, or argue for its choice.
    is_argued = bool(candidate.reason or re.search(r" [A-Z]", candidate.title))
    return lines >= LEAST_LINES or (is_argued and not _OF_DETAIL.search(candidate.title))


def without_trailers(message: str) -> str:
    subject, _, body = message.partition("\n")
    return f"{subject}\n{_TRAILER.sub('', body)}".strip()


def changed_files(repository: Repository, candidate: Candidate) -> list[str]:
    """Return the commit's files, or none if too many to say what the decision is about."""
    commits = history.commits(repository, "--max-count=1", candidate.commit)
    paths = [change.path for commit in commits for change in commit.changes if change.after]
    return paths if len(paths) <= 4 else []
