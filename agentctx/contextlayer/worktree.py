"""Which files a checkout has right now, and the blob id of each, uncommitted edits included.

`git status` takes as long on a large repository as a whole query may. So a process that lives on
asks git once, and afterwards only about the folders whose stamps have changed. Where file events
can be relied on, it takes only the stamps of the paths that had one.
"""

import hashlib
import os
import threading
import time
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from agentctx.contextlayer.workspace import Workspace
from agentctx.core.confinement import Refused, is_direct, is_secret, open_regular
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import make_private
from agentctx.core.git import command
from agentctx.core.git.objects import Blobs
from agentctx.core.git.ownership import repository_at
from agentctx.core.git.repository import Repository, stamp
from agentctx.core.memo import Memo
from agentctx.core.projects import place
from agentctx.reading import kinds

if TYPE_CHECKING:
    from agentctx.contextlayer.watch import Watch

SETTLED = 2 * 10**9  # Nanoseconds. A stamp younger than this could hide a second change.
MANY = 200  # Changed folders that are not worth naming to git one by one.
_UNLISTED = [f"--exclude={name}/" for name in "node_modules .venv venv __pycache__ .tox".split()]

_trees: Memo["_Tree"] = Memo(4)


def files(workspace: Workspace) -> dict[str, str]:
    """Return each indexable file's blob id. The same object is returned until one changes."""
    version = workspace.settings.sync.exclude, workspace.targets, bool(workspace.repository)
    return _trees.get(workspace.root, lambda: _Tree(workspace), version).current()


def is_indexed(path: str) -> bool:
    return bool(kinds.format_of(path)) and not (kinds.is_generated(path) or is_secret(path))


def read(root: Path, name: str) -> bytes | None:
    """Return a file's bytes, or None if it is gone, too large, a link or not a regular file."""
    try:
        if not is_direct(root, name):
            return None
        with open_regular(root / name) as file:
            return file.read() if os.fstat(file.fileno()).st_size <= kinds.LARGEST else None
    except (OSError, Refused):
        return None


def contents(
    root: Path, repository: Repository | None, blobs: dict[str, str]
) -> dict[str, bytes | None]:
    """Return each path's blob: from disk where that has the same one, or slower, from git.

    One that is too large is None, and one that a partial clone lacks is left out.
    """
    on_disk = (read(root, path) for path in blobs)
    known: Blobs = {blob_id(data): data for data in on_disk if data is not None}
    if repository:
        known |= repository.blobs([id for id in blobs.values() if id not in known], kinds.LARGEST)
    return {path: known[id] for path, id in blobs.items() if id in known}


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()


def ls_files(workspace: Workspace, *args: str) -> list[str]:
    is_home = Path(workspace.caller.home).resolve().is_relative_to(workspace.root)
    if not workspace.repository:
        if is_home:
            raise AgentctxError(f"{workspace.root} is not a project. Run this in a repository.")
        return _unversioned(workspace.root, workspace, *_UNLISTED, *args)
    if is_home and "--others" in args:  # Dotfiles: the rest of the home is not the project.
        return []
    return command.fields(command.run(workspace.root, "ls-files", "-z", *args))


def listing(folder: Path, workspace: Workspace) -> list[str]:
    """Return every file below a folder that is not ignored, also in repositories within it.

    A folder that is itself ignored has been asked for, so only its own rules count.
    """
    unignored, listed = ("--others", "--exclude-standard"), []
    # git is never started below the top: a clone's folder can pass for a repository of its own.
    if repository := repository_at(Path(place(str(folder), workspace.caller.home).checkout)):
        below = "".join(f"{part}/" for part in folder.relative_to(repository.root).parts)
        asked = "ls-files", "-z", "--cached", *unignored, "--", *filter(None, [below])
        rows = command.fields(command.run(repository.root, *asked, check=False))
        listed = [row[len(below) :] for row in rows if row.startswith(below) and row != below]
    if not listed:
        listed = _unversioned(folder, workspace, *_UNLISTED, *unignored)
    found = []
    for name in dict.fromkeys(each.rstrip("/") for each in listed):
        # git lists a submodule as it would a file.
        inner = f"{folder}/{name}"
        if os.path.lexists(f"{inner}/.git") and not os.path.islink(inner):
            found += [f"{name}/{each}" for each in listing(Path(inner), workspace)]
        else:
            found.append(name)
    return found


def _unversioned(folder: Path, workspace: Workspace, *args: str) -> list[str]:
    """List files outside a repository. An empty one stands in, so .gitignore still counts."""
    empty = workspace.folders.cache / "empty.git"
    for each in (workspace.folders.cache, empty / "objects", empty / "refs"):
        make_private(each)
    write_atomically(empty / "HEAD", b"ref: refs/heads/main\n")
    return command.fields(
        command.run(folder, f"--git-dir={empty}", "--work-tree=.", "ls-files", "-z", *args)
    )


class _Tree:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, threading.Lock()
        self._basis: object = None
        self._tracked: dict[str, str] = {}  # With no id for one that git has not hashed.
        self._untracked: set[str] = set()
        self._new_folders: set[str] = set()  # git has no file in them, so any depth may be new.
        self._folders: dict[str, int] = {}
        self._rules: dict[str, int] = {}
        self._stamps: dict[str, int] = {}
        self._ids: dict[str, str] = {}
        self._returned: dict[str, str] = {}

    def current(self) -> dict[str, str]:
        with self._lock:
            repository = self._workspace.repository
            watched = []
            if repository:
                watched = [repository.private / "index", repository.common / "info/exclude"]
            basis, known, self._basis = [*map(stamp, watched)], self._basis, None
            if basis != known:
                self._list_all()
            else:
                self._update()
            self._basis = basis
            if self._ids != self._returned:
                self._returned = dict(self._ids)
            return self._returned

    def _list_all(self) -> None:
        """List all files anew. Stamps are taken before git is asked, so no change is missed."""
        self._tracked, folders, rules = {}, {""}, []
        for row in ls_files(self._workspace, "--stage", "-v"):
            about, path = row.split("\t", 1)
            flag, mode, id, stage = about.split()
            folder = path.rpartition("/")[0]
            while folder not in folders and self._workspace.includes(f"{folder}/"):
                folders.add(folder)
                folder = folder.rpartition("/")[0]
            if path.endswith(".gitignore"):
                rules.append(path)
            if mode.startswith("100") and self._is_wanted(path):
                # Other flags say that git does not look at the file, which may not even be there.
                self._tracked[path] = id if (flag, stage) == ("H", "0") else ""
        self._folders, self._rules = self._stamped(folders), self._stamped(rules)
        self._stamps = self._stamped(self._tracked)
        modified = set(ls_files(self._workspace, "--modified"))
        self._ids = {path: id for path, id in self._tracked.items() if id and path not in modified}
        for path in self._tracked.keys() - self._ids.keys():
            self._hash(path)
        self._untracked, self._new_folders = set(), set()
        self._list_untracked({""})

    @cached_property
    def _watch(self) -> "Watch":
        from agentctx.contextlayer.watch import Watch  # A command that asks once has no use for it.

        return Watch(self._workspace.root)

    def _update(self) -> None:
        doubted = {*self._stamps, *self._folders, *self._rules}
        if self._workspace.caller.env.get("AGENTCTX_WATCH") != "0":
            doubted = self._watch.in_doubt(doubted)
        for path in self._changed(self._stamps, doubted):
            self._hash(path)
        folders = {*self._changed(self._folders, doubted), *self._new_folders}
        if self._changed(self._rules, doubted) or "" in folders or len(folders) > MANY:
            folders = {""}
        if folders:
            self._list_untracked(folders)

    def _list_untracked(self, folders: set[str]) -> None:
        """Find the untracked files in and below these folders."""
        asked = "--others", "--exclude-standard"
        below = tuple(folder and f"{folder}/" for folder in folders)
        listed = ls_files(self._workspace, *asked, "--directory", "--", *filter(None, below))
        new = [path for path in listed if path.endswith("/") and self._workspace.includes(path)]
        if new:
            listed += ls_files(self._workspace, *asked, "--", *(new if len(new) < MANY else ()))
        self._new_folders = {path for path in self._new_folders if not f"{path}/".startswith(below)}
        self._new_folders |= {"" if path == "./" else path[:-1] for path in new}
        self._rules |= self._stamped(path for path in listed if path.endswith(".gitignore"))
        found = {path for path in listed if self._is_wanted(path)}
        gone = {path for path in self._untracked - found if path.startswith(below)}
        for path in gone:
            self._ids.pop(path, None)
            del self._stamps[path]
        self._stamps |= self._stamped(added := found - self._untracked)
        for path in added:
            self._hash(path)
        self._untracked = (self._untracked | found) - gone

    def _is_wanted(self, path: str) -> bool:
        return is_indexed(path) and self._workspace.includes(path)

    def _hash(self, path: str) -> None:
        if (data := read(self._workspace.root, path)) is None:
            self._ids.pop(path, None)
        else:
            self._ids[path] = blob_id(data)

    def _stamped(self, paths: Iterable[str]) -> dict[str, int]:
        """Return each ctime, or 0 if missing. Unlike the mtime, a ctime cannot be set back."""
        stamps, recent = {}, time.time_ns() - SETTLED
        root = os.open(self._workspace.root, os.O_RDONLY)
        for path in paths:
            try:
                taken = os.lstat(path or ".", dir_fd=root).st_ctime_ns
            except OSError:
                taken = 0
            stamps[path] = taken if taken < recent else -time.monotonic_ns()
        os.close(root)
        return stamps

    def _changed(self, stamps: dict[str, int], doubted: set[str]) -> list[str]:
        """Take the doubted paths' stamps anew, and return the paths whose stamps differ."""
        now = self._stamped(stamps.keys() & doubted)
        changed = [path for path, taken in now.items() if taken != stamps[path]]
        stamps |= now
        return changed
