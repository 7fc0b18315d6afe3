"""One checkout of a repository: where its parts are, and what its HEAD holds."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from agentctx.core.confinement import Refused, open_regular
from agentctx.core.git import command, objects
from agentctx.core.memo import Memo

T = TypeVar("T")

FEW = 15  # Questions that `git` answers in the time that it takes to import pygit2.
# git keeps these while it is between two states.
_UNDER_WAY = ("rebase-merge", "rebase-apply", "sequencer", "MERGE_HEAD", "CHERRY_PICK_HEAD")
_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")

_commits: Memo[str] = Memo(64)


class Repository:
    # The daemon turns this off for itself: libgit2 would stay in its memory, at 11 MB.
    use_library = True

    def __init__(self, root: Path) -> None:
        self.root = root
        self._questions = 0

    def git(self, *args: str, check: bool = True) -> str:
        return os.fsdecode(command.run(self.root, *args, check=check)).removesuffix("\n")

    @cached_property
    def private(self) -> Path:
        """Return the checkout's own git folder. A linked worktree's is in the common one."""
        marker = self.root / ".git"
        if marker.is_file():
            named = os.fsdecode(marker.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
            return Path(os.path.realpath(self.root / named))
        return marker

    @cached_property
    def common(self) -> Path:
        try:
            named = os.fsdecode((self.private / "commondir").read_bytes()).rstrip("\r\n")
        except OSError:
            return self.private
        return Path(os.path.realpath(self.private / named))

    def hooks(self) -> Path:
        """Return the folder of hooks as git names it, with links unresolved."""
        return Path(os.path.normpath(self.root / self.git("rev-parse", "--git-path", "hooks")))

    def head(self) -> str:
        """Return the commit's id; empty before the first commit.

        git is asked only once about an id that stands in a file of its own, as most do.
        """
        with suppress(OSError, ValueError, Refused):
            named = _line(self.private / "HEAD")
            if named.startswith("ref: refs/heads/"):
                named = _line(self.common / named.removeprefix("ref: "))
            ask = partial(self._commit, named)
            if _ID.fullmatch(named) and (commit := _commits.get(self.root, ask, named)):
                return commit
        return self._commit("HEAD")

    def _commit(self, name: str) -> str:
        return self.git("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}", check=False)

    def is_busy(self) -> bool:
        return any((self.private / name).exists() for name in _UNDER_WAY)

    def is_locked(self) -> bool:
        """Return whether a git command is changing the index, as a checkout does."""
        return (self.private / "index.lock").exists()

    def has_just_committed(self) -> bool:
        """Return whether HEAD last moved by `git commit`, and not by a pull or a checkout."""
        entry = self.git("reflog", "-1", "--no-show-signature", "--format=%gs", check=False)
        return entry.startswith("commit") or not entry

    def checked_out(self, path: Path) -> bytes:
        """Return a tracked file as git would write it from the index, with its line ends."""
        return command.run(self.root, "cat-file", "--filters", f":0:{path.relative_to(self.root)}")

    def is_shallow(self) -> bool:
        return (self.common / "shallow").exists()

    def staged(self) -> dict[str, str]:
        """Return the blob id of each regular file in the index; one side's in a conflict."""
        rows = command.fields(command.run(self.root, "ls-files", "-z", "--stage"))
        pairs = (row.split("\t", 1) for row in rows if row.startswith("100"))
        return {path: about.split()[1] for about, path in pairs}

    def head_stamp(self) -> list[object]:
        """Return a value that differs whenever HEAD may have moved. No process is started."""
        watched = [self.private / "HEAD", self.common / "packed-refs"]
        watched += [folder / "reftable/tables.list" for folder in (self.private, self.common)]
        with suppress(OSError):
            branch = os.fsdecode(watched[0].read_bytes()).removeprefix("ref: ").strip()
            watched.append(self.common / branch)
        return [*map(stamp, watched)]

    def branches_stamp(self) -> list[object]:
        """Return a value that differs whenever a branch without a slash in its name has moved."""
        watched = [self.common / name for name in ("packed-refs", "reftable", "refs/heads")]
        return [*map(stamp, [*watched, *sorted(self.common.glob("refs/remotes/*"))])]

    def worktrees(self) -> list[Path]:
        """Return the linked worktrees that still exist."""
        found = []
        for pointer in self.common.glob("worktrees/*/gitdir"):
            with suppress(OSError):
                marker = pointer.parent / os.fsdecode(pointer.read_bytes()).rstrip("\r\n")
                found.append(marker.resolve(strict=True).parent)
        return found

    def files(self, commit: str) -> dict[str, str]:
        return self._ask(lambda source: source.files(commit)) if commit else {}

    def blobs(self, ids: list[str], largest: int) -> objects.Blobs:
        return self._ask(lambda source: source.blobs(ids, largest)) if ids else {}

    def _ask(self, question: Callable[[objects.Objects], T]) -> T:
        self._questions += 1
        if self._questions > FEW and self._library:
            with suppress(objects.Unsupported):
                return question(self._library)
        return question(objects.Command(self.root))

    @cached_property
    def _library(self) -> objects.Library | None:
        with suppress(objects.Unsupported):
            return objects.Library(self.root) if self.use_library else None
        return None


def _line(path: Path) -> str:
    with open_regular(path) as file:
        return os.fsdecode(file.readline(4096)).strip()


def stamp(path: str | Path) -> tuple[int, int, int] | None:
    """Return a value that changes when the file does, or None if there is no file."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    return status.st_ctime_ns, status.st_size, status.st_ino
