"""What is being worked on: uncommitted edits, the branch, and the latest commits and sessions.

Commits and sessions count by their order, and never by the clock, so a repository that was left for
a month is taken up where it was left.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import sqrt
from typing import NamedTuple

from agentctx.contextlayer.catalog import Catalog
from agentctx.core.git import command, history, objects
from agentctx.core.git.repository import Repository
from agentctx.core.memo import Memo

COMMITS = 500
MOST_FILES = 25  # A commit of more, such as a reformatting, says nothing about any two of them.
READ = 0.5  # What reading a file counts for, where editing it counts 1.
RECENT = 50  # Commits, and sessions.
FOCUSED = 8  # Files. In a larger change, each counts for less.
HALF_LIFE = 7 * 86400  # Seconds, of a session that ended before the latest commit.
UNDER_WAY = {"uncommitted", "branch"}
WEIGHTS = {"uncommitted": 2.0, "branch": 1.0, "recent commits": 1.0, "recent sessions": 0.6}

# With a wildcard, git takes the pattern for a whole name, and passes over one that does not exist.
_TRUNKS = [
    f"--{place}[{name[0]}]{name[1:]}"
    for place in ("branches=", "remotes=*/")
    for name in ("HEAD", "main", "master", "trunk", "develop")
]

_commits: Memo[list["Group"]] = Memo(4)
_branches: Memo[list[str]] = Memo(4)
_heads: Memo[dict[str, str]] = Memo(4)
_edits: Memo[list[str]] = Memo(4)


class Group(NamedTuple):
    """Files that one commit or session touched."""

    files: Mapping[str, float]  # With the weight of each.
    at: float  # Seconds since the epoch.


class Past(NamedTuple):
    commits: list[Group] = []  # The latest first,
    sessions: list[Group] = []  # as here.
    branch: list[str] = []  # The files that HEAD has changed since it left the trunk.
    committed: dict[str, str] | None = None  # The blob ids of HEAD's files.


def past(repository: Repository | None, head: str, sessions: list[Group]) -> Past:
    if not (repository and head):
        return Past([], sessions)
    root, refs = repository.root, (head, repository.branches_stamp())
    return Past(
        _commits.get(root, lambda: _commit_groups(repository, head), head),
        sessions,
        _branches.get(root, lambda: _changed_on_branch(repository, head), refs),
        _heads.get(root, lambda: objects.Command(root).files(head), head),
    )


def session_group(read: Iterable[str], edited: Iterable[str], at: float) -> Group:
    return Group(dict.fromkeys(read, READ) | dict.fromkeys(edited, 1.0), at)


def signals(
    past: Past, catalog: Catalog, priors: Mapping[str, float]
) -> dict[str, dict[str, float]]:
    """Return a signal for each sign of work. Together they give the likeliest file 1 at most.

    They mostly tell of the same work, so four of them are not four times the evidence.
    """
    latest = past.commits[0].at if past.commits else 0
    by_order = [(g, 1.0) for g in past.commits[:RECENT]]
    by_age = [(g, 0.5 ** (max(0, latest - g.at) / HALF_LIFE)) for g in past.sessions[:RECENT]]
    parts = {
        "uncommitted": _change(_uncommitted(past, catalog)),
        "branch": _change([path for path in past.branch if path in priors]),
        "recent commits": _recent(by_order, priors),
        "recent sessions": _recent(by_age, priors),
    }
    totals: defaultdict[str, float] = defaultdict(float)
    for name, part in parts.items():
        for path, value in part.items():
            totals[path] += WEIGHTS[name] * value * min(1, priors[path])
    scale = max([1, *totals.values()])
    return {
        name: {path: WEIGHTS[name] * value / scale for path, value in part.items()}
        for name, part in parts.items()
    }


def _change(paths: list[str]) -> dict[str, float]:
    return dict.fromkeys(paths, min(1, sqrt(FOCUSED / len(paths)))) if paths else {}


def _recent(groups: list[tuple[Group, float]], priors: Mapping[str, float]) -> dict[str, float]:
    """Score the files of groups that come latest first, each group with its own weight.

    Tests and docs are touched whatever the work is, so their priors count here as well.
    """
    found: defaultdict[str, float] = defaultdict(float)
    for place, (group, weight) in enumerate(groups, 1):
        share = weight / place / sqrt(max(1, sum(group.files.values())))
        for path in group.files.keys() & priors.keys():
            found[path] += share * group.files[path] * min(1, priors[path])
    best = max(found.values(), default=0)
    top = max((weight for _, weight in groups), default=0)
    return {path: top * value / best for path, value in found.items()} if best else {}


def _uncommitted(past: Past, catalog: Catalog) -> list[str]:
    if (committed := past.committed) is None:
        return []
    return _edits.get(
        catalog.root,
        lambda: [p for p, entry in catalog.entries.items() if entry.blob != committed.get(p)],
        (catalog.entries, committed),
    )


def _commit_groups(repository: Repository, head: str) -> list[Group]:
    chosen = f"--max-count={COMMITS}", "--min-parents=1", "--no-merges", head
    return [
        Group({change.path: 1.0 for change in each.changes}, each.written)
        for each in sorted(history.commits(repository, *chosen), key=lambda each: -each.written)
        if 0 < len(each.changes) <= MOST_FILES
    ]


def _changed_on_branch(repository: Repository, head: str) -> list[str]:
    """Return the files that differ from where HEAD left the nearest trunk, or last merged it."""
    trunks = repository.git("rev-parse", *_TRUNKS, check=False).split()
    if not trunks or head in trunks:
        return []
    if not (base := repository.git("merge-base", head, *trunks, check=False)):
        return []
    asked = "diff-tree", "-r", "-z", "--name-only", "--no-renames", base, head
    return command.fields(command.run(repository.root, *asked, check=False))
