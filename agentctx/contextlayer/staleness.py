"""How far the map has fallen behind, counted in commits that changed the structure."""

from agentctx.api.context import Staleness
from agentctx.contextlayer import manifests, structure
from agentctx.contextlayer.structure import Stamp
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.git import history
from agentctx.core.git.history import Change, Commit
from agentctx.core.memo import Memo

DEPTHS = (20, 2000)  # Commits that are searched for the one that the map shows.
BANDS = ["fresh"] * 3 + ["acceptable"] * 3 + ["stale"] * 2 + ["critical"] * 3

_counts: Memo[int] = Memo(64)


FRESH = Staleness(score=0, band=BANDS[0], commits=0)


def measure(workspace: Workspace, name: str, head: str) -> Staleness:
    if workspace.data(name) is None:
        return {"score": 10, "band": BANDS[10], "commits": None}
    shown = Stamp.found_in(workspace.text(name))
    version = head, shown, workspace.settings.sync.exclude, workspace.targets
    behind = _counts.get(workspace.root, lambda: _behind(workspace, name, head, shown), version)
    critical = workspace.settings.sync.critical_commits
    score = min(10, (20 * behind + critical) // (2 * critical))
    return {"score": score, "band": BANDS[score], "commits": behind}


def _behind(workspace: Workspace, name: str, head: str, shown: Stamp | None) -> int:
    """Count structural commits since the map's stamp, which touching or editing cannot hide."""
    now, repository = structure.stamp_of(workspace, head), workspace.require_repository()
    if shown == now or not head:
        return 0
    if shown and (mapped := _commit_with(shown.files, now.files, workspace, head)):
        span, edited = f"{mapped}..{head}", shown.manifests != now.manifests
        return max(1, _count_structural(workspace, span, or_manifest=edited))
    # It is another tool's, or from another branch: its last commit or its age has to do.
    if saved := repository.git("log", "-1", "--format=%H", head, "--", name, check=False):
        since = [f"{saved}..{head}"]
    else:
        since = [f"--max-age={workspace.path(name).stat().st_mtime + 1:.0f}", head]
    return max(1 if shown else 0, _count_structural(workspace, *since))


def _commit_with(wanted: int, files: int, workspace: Workspace, head: str) -> str | None:
    """Return the latest ancestor of `head` whose files have the wanted hash."""
    repository = workspace.require_repository()
    line = "--first-parent", "--diff-merges=first-parent", head
    for depth in DEPTHS:
        stamp = files
        for commit in history.commits(repository, f"--max-count={depth}", *line):
            if stamp == wanted:
                return commit.id
            for change in _added_or_removed(commit, workspace):
                stamp ^= structure.hashed(change.path)
    return None


def _count_structural(workspace: Workspace, *selection: str, or_manifest: bool = False) -> int:
    def counts(commit: Commit) -> bool:
        edited = (change.path for change in commit.changes if or_manifest)
        return bool(_added_or_removed(commit, workspace)) or any(map(manifests.is_manifest, edited))

    chosen = "--no-merges", f"--max-count={DEPTHS[-1]}", *selection
    return sum(map(counts, history.commits(workspace.require_repository(), *chosen)))


def _added_or_removed(commit: Commit, workspace: Workspace) -> list[Change]:
    return [c for c in commit.changes if c.before != c.after and workspace.includes(c.path)]
