"""Finds what became of commits: which took their place, and which were reverted."""

from collections import defaultdict
from collections.abc import Collection

from agentctx.audit.commits.history import History
from agentctx.core import clock
from agentctx.core.git import journal, log
from agentctx.core.git.log import Commit

REVIEW = 30 * clock.DAY  # How long after a commit its squash is looked for.


def copies(history: History) -> dict[str, str]:
    """Return the version that counts for each commit that was amended, rebased or picked.

    All three keep the author's time. The version on the trunk counts, or else the latest.
    """
    same_time = defaultdict(list)
    for commit in history.commits.values():
        same_time[commit.email, commit.authored].append(commit)

    def rank(commit: Commit) -> tuple[bool, bool, int, str]:
        return commit.id in history.trunk, commit.id in history.live, commit.committed, commit.id

    def is_copy(old: Commit, new: Commit) -> bool:
        if old.id in new.parents or new.id in old.parents:  # Two commits within one second.
            return False
        is_reworded = old.id not in history.live and old.parents == new.parents
        return is_reworded or history.subject(old.id) == history.subject(new.id)

    found: dict[str, str] = {}
    for group in (each for each in same_time.values() if len(each) > 1):
        group.sort(key=rank, reverse=True)
        for index, old in enumerate(group):
            if new := next((each for each in group[:index] if is_copy(old, each)), None):
                found[old.id] = found.get(new.id, new.id)
    return found


def squashes(history: History, linked: Collection[str], among: list[Commit]) -> dict[str, str]:
    """Return the commit that has most of the lines of each linked commit that is off the trunk."""
    sources = [history.commits[id] for id in sorted(linked) if id not in history.trunk]
    log.add_files(history.repository, sources)
    by_path = defaultdict(list)
    for commit in (each for each in among if each.id in history.live):
        for path in commit.files:
            by_path[path].append(commit)
    options = {each.id: _options(history, each, by_path) for each in sources}
    found = {}
    for source in sources:  # Comparing blobs is cheap, and settles most.
        if same := next((each for each in options[source.id] if _ends_alike(source, each)), None):
            found[source.id] = same.id
    _add_overwritten(history, options, found)
    found |= _by_lines(history, {id: each for id, each in options.items() if id not in found})
    _add_overwritten(history, options, found)
    return {old: found.get(new, new) for old, new in found.items()}


def _ends_alike(source: Commit, other: Commit) -> bool:
    """Return whether the other commit leaves all of the source's files just as that did."""
    return all(other.files.get(path, "").endswith(e.split()[1]) for path, e in source.files.items())


def _by_lines(history: History, options: dict[str, list[Commit]]) -> dict[str, str]:
    wanted = {id for source, each in options.items() for other in each for id in (source, other.id)}
    lines, found = log.changed_lines(history.repository, wanted), {}
    for id, others in options.items():
        source = history.commits[id]
        sample = set(source.sample or journal.sample(lines.get(id, ())))
        shared = {each.id: sample & lines.get(each.id, set()) for each in others}
        best = max(shared, key=lambda other: len(shared[other]), default="")
        # A commit that is gone may also have been split into several.
        pieces = [shared[each.id] for each in others if _is_piece(history, each, source)]
        if best and 2 * len(shared[best].union(*pieces)) > len(sample):
            found[id] = best
    return found


def _options(history: History, source: Commit, by_path: dict[str, list[Commit]]) -> list[Commit]:
    """Return the commits, oldest first, that have the files and the time to be its successor."""
    sharing = {each.id: each for path in source.files for each in by_path.get(path, ())}
    found = [
        each
        for each in sharing.values()
        if source.committed <= each.committed and each.authored <= source.committed + REVIEW
        if source.id not in history.live or each.id in history.trunk
        if 2 * len(each.files.keys() & source.files) >= len(source.files)
        or _is_piece(history, each, source)
    ]
    before = history.ancestors([source.id], history.trunk) if found else set()
    return sorted((c for c in found if c.id not in before), key=lambda c: (c.committed, c.id))


def _is_piece(history: History, piece: Commit, source: Commit) -> bool:
    is_soon = piece.authored <= source.committed + clock.DAY
    return source.id not in history.live and is_soon and piece.files.keys() <= source.files.keys()


def _add_overwritten(history: History, sources: Collection[str], found: dict[str, str]) -> None:
    """Add the commits that went into a squash with later ones, which had changed their lines."""
    for id in history.in_order(found):
        squash = found[id]
        files = history.commits[squash].files.keys()
        kept = history.ancestors([squash], history.trunk)
        for earlier in history.ancestors([id], history.trunk) - kept:
            commit = history.commits[earlier]
            if earlier in sources and (not commit.files or files & commit.files):
                found.setdefault(earlier, squash)


def reverted(history: History, among: list[Commit], copied: dict[str, str]) -> set[str]:
    """Return the commits that a later one says it reverts, or undoes exactly."""
    undoes = defaultdict(set, {id: set(targets) for id, targets in history.reverts.items()})
    latest: dict[frozenset[tuple[str, ...]], str] = {}
    order = {id: -index for index, id in enumerate(history.live)}
    for commit in sorted((c for c in among if c.id in order), key=lambda c: order[c.id]):
        changes = [(path, *blobs.split()) for path, blobs in commit.files.items()]
        if changes := [each for each in changes if each[1] != each[2]]:
            if target := latest.get(frozenset((path, new, old) for path, old, new in changes)):
                undoes[commit.id].add(target)
            latest[frozenset(changes)] = commit.id
    found: set[str] = set()
    for id in history.live:  # Newest first, so that a revert which was itself reverted is known.
        for target in () if id in found or id in copied else undoes.get(id, ()):
            old = history.commits.get(copied.get(target, target))
            # A revert that waits on a branch has not taken anything out of the trunk.
            if old and (id in history.trunk or old.id not in history.trunk):
                found |= {old.id} | (history.brought_by(old) if old.parents[1:] else set())
    return found
