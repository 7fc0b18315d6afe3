"""Replays a repository's mainline through the git hooks, and counts the commits that dirty it."""

import argparse
from contextlib import suppress
from pathlib import Path

import psutil
from measure import AGENTCTX, Scorecard, run, scratch_home, until


class Replay:
    def __init__(self, home, source):
        self.home, self.root = home, home / "replay"
        run(home, "git", "clone", "--quiet", source, self.root)
        self.commits = self.git("rev-list", "--reverse", "--first-parent", "HEAD").split()
        self.git("reset", "--hard", self.commits.pop(0))

    def git(self, *args):
        identity = "-c", "user.name=Dev", "-c", "user.email=dev@example.invalid"
        return run(self.home, "git", *identity, "-C", self.root, *args)[1].decode()

    def commit(self, *args):
        """Returns once the sync that the hook has started is over."""
        self.git("commit", "--allow-empty", "--message=Replay", *args)
        until(lambda: not any(map(self._works_here, psutil.process_iter())))

    def apply(self, commit):
        self.git("restore", f"--source={commit}", "--staged", "--worktree", ".", ":!.ai-context")
        self.commit()

    def _works_here(self, process):
        with suppress(psutil.Error):
            return Path(process.cwd()) == self.root
        return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repository", type=Path, required=True, help="a full clone")
    parser.add_argument("--program", default=AGENTCTX, help="another agentctx to measure")
    parser.add_argument("--commit-map", action="store_true", help="as a team that shares it")
    args = scratch_home(parser)
    args.home.mkdir(parents=True)
    replay, card = Replay(args.home, args.repository.resolve()), Scorecard()
    run(args.home, args.program, "init", "--yes", "--repo", replay.root)
    replay.git("add", "--all")
    if args.commit_map:
        replay.git("add", "--force", ".ai-context/ARCHITECTURE.md")
    replay.commit()
    dirty = behind = 0
    for commit in replay.commits:
        replay.apply(commit)
        if replay.git("status", "--porcelain"):
            dirty += 1
            replay.git("add", "--all")
            replay.commit()
        if not args.commit_map:  # A hook that did nothing would leave the tree clean too.
            said = run(args.home, args.program, "sync", "--repo", replay.root)[1]
            behind += not said.startswith(b"Up to date")
    total = len(replay.commits)
    card.add("commits that leave a change", 100 * dirty / total, "%", 0, f"{dirty} of {total}")
    if not args.commit_map:
        card.add("commits after which `sync` has more to do", behind, "", 0)
    return card.missed


if __name__ == "__main__":
    raise SystemExit(main())
