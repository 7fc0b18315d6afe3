"""Which repository a working directory belongs to, with worktrees folded into their origin."""

import os
import re
import unicodedata
from typing import NamedTuple

# Worktrees are often gone before we first look. These layouts still name their repository.
_WORKTREE = re.compile(r"(.+?)(?:/\.claude/worktrees|/\.worktrees|[-.]worktrees)/[^/]+")
# The Codex app's, which name only the repository's folder.
_TASK_WORKTREE = re.compile(r".+/worktrees/[0-9a-f]{4,}/[^/]+")


class Place(NamedTuple):
    checkout: str  # The top of the working tree.
    project: str  # The top of the repository's main working tree.


def place(cwd: str, home: str) -> Place:
    """Return a folder's checkout and project, from git's files: starting git would be slow."""
    if not os.path.isabs(cwd) or "\0" in cwd:
        return Place(cwd, cwd)
    cwd = os.path.realpath(cwd)
    gone = not os.path.isdir(cwd)
    if gone and (found := _TASK_WORKTREE.match(cwd)) and not _WORKTREE.match(cwd):
        if not os.path.isdir(found[0]):
            return Place(found[0], found[0])
    elif gone and (found := _WORKTREE.match(cwd)):
        return Place(found[0], place(found[1], home).project)
    folder = cwd
    # A repository of dotfiles in the home folder does not own everything below it.
    while folder != "/" and (folder == cwd or folder != os.path.realpath(home)):
        if os.path.exists(marker := os.path.join(folder, ".git")):
            return Place(folder, origin(marker) or folder)
        folder = os.path.dirname(folder)
    return Place(cwd, cwd)


def is_worktree_path(folder: str) -> bool:
    """Return whether the path is of a kind that agents use for short-lived checkouts."""
    return bool(re.search(r"worktrees?/|/[0-9a-f]{4}/[^/]+$", folder))


def origin(marker: str) -> str | None:
    """Return the repository behind a linked worktree's `.git` file; None for a submodule's."""
    try:
        private = os.path.join(os.path.dirname(marker), _line(marker).removeprefix("gitdir: "))
        common = os.path.realpath(os.path.join(private, _line(f"{private}/commondir")))
        listed = os.path.samefile(f"{private}/..", f"{common}/worktrees")
        back = os.path.join(private, _line(f"{private}/gitdir"))
        # The file may come from an archive. A worktree that was only moved has left nothing behind.
        taken = os.path.exists(back) and not os.path.samefile(*map(os.path.dirname, (back, marker)))
    except (OSError, ValueError):
        return None
    if taken or not listed:
        return None
    # In a bare repository the common folder is all there is.
    return os.path.dirname(common) if os.path.basename(common) in (".git", ".bare") else common


def _line(path: str) -> str:
    if not os.path.isfile(path):  # Opening a pipe would wait for ever.
        raise FileNotFoundError(path)
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(4096)).strip()


def storable(path: str) -> str:
    """Return one spelling of a path: macOS decomposes accents, and SQLite refuses bad bytes."""
    return unicodedata.normalize("NFC", os.fsencode(path).decode(errors="replace"))
