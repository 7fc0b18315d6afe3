"""Tells which paths below a folder may have changed, so that the others need no look.

File events are read when the question is asked, so none is still on its way. What cannot be watched
is in doubt every time, and on other systems than Linux that is everything.
"""

import os
import sys
import weakref
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from agentctx.ingest import inotify

SHARE = 0.1  # Of the watches that a user may have. Editors need theirs.


class Watch:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._ground: object = None
        self._queue: _Queue | None = None

    def in_doubt(self, paths: set[str]) -> set[str]:
        """Return the paths that may have changed since they were last returned. "" is the root."""
        if sys.platform != "linux":
            return paths
        # No event tells of a new mount, or of another folder in the root's place.
        status = os.stat(self._root)
        ground = status.st_dev, status.st_ino, _from_kernel("self/mounts")
        if not (self._queue and ground == self._ground and self._queue.catch_up()):
            self._ground, self._queue = ground, _Queue(self._root)
        doubted = paths - self._queue.quiet
        self._queue.watch(doubted)
        return doubted


class _Queue:
    """Each file has a watch of its own, as its folder's misses a write through a hard link."""

    def __init__(self, root: Path) -> None:
        self.quiet: set[str] = set()  # Watched, and without an event since.
        self._root, self._room = root, _allowance()
        self._paths: defaultdict[int, set[str]] = defaultdict(set)  # By their watch's number.
        self._folders: dict[str, bool] = {}  # Whether each is watched, and so are all above it.
        self._refused: set[str] = set()
        self._events = inotify.Inotify()
        weakref.finalize(self, self._events.close)

    def catch_up(self) -> bool:
        """Take in the events. Return False if they do not tell which paths are affected."""
        for number, kind, _ in self._events.events():
            # When a folder moves, the files in it get no event.
            if kind & inotify.OVERFLOW or (kind & inotify.ISDIR and not kind & inotify.CREATE):
                return False
            self.quiet.difference_update(self._paths.pop(number, ()))
        return True

    def watch(self, paths: set[str]) -> None:
        for path in paths - self._refused:
            is_watched = self._add_folder(path.rpartition("/")[0]) and self._add(path)
            (self.quiet if is_watched else self._refused).add(path)

    def _add_folder(self, path: str) -> bool:
        if path not in self._folders:
            is_reached = not path or self._add_folder(path.rpartition("/")[0])
            self._folders[path] = is_reached and self._add(path, inotify.ONLY_FOLDER)
        return self._folders[path]

    def _add(self, path: str, flags: int = 0) -> bool:
        if len(self._paths) >= self._room:
            return False
        flags |= inotify.DONT_FOLLOW | inotify.CLOSE_WRITE  # The only sign of a write through mmap.
        if (number := self._events.watch(os.fsencode(f"{self._root}/{path}"), flags)) is None:
            return False
        self._paths[number].add(path)
        return True


def _allowance() -> int:
    return int(SHARE * int(_from_kernel("sys/fs/inotify/max_user_watches") or 0))


def _from_kernel(name: str) -> bytes:
    with suppress(OSError):
        return Path("/proc", name).read_bytes()
    return b""
