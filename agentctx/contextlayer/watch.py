"""Tells which paths below a folder may have changed, so that the others need no look.

Linux queues an inotify event before the call that made the change returns. The queue is read when
the question is asked, so no event is still on its way, as it can be in watchdog's thread. What
cannot be watched is in doubt every time, and on other systems that is everything.
"""

import ctypes
import os
import struct
import sys
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

SHARE = 0.1  # Of the watches that a user may have. Editors need theirs.
# Others, such as NFS or a container's view of its host, change without this kernel's knowledge.
LOCAL = {"ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay"}

# From inotify(7). _CHANGES is every event but those of reading.
_CHANGES, _CREATE, _OVERFLOW = 0xFCE, 0x100, 0x4000
_ONLY_FOLDER, _DONT_FOLLOW, _IS_FOLDER = 0x1000000, 0x2000000, 0x40000000
_EVENT = struct.Struct("iIII")

_libc = ctypes.CDLL(None)


class Watch:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._ground: object = None
        self._queue: _Queue | None = None

    def in_doubt(self, paths: set[str]) -> set[str]:
        """Return the paths that may have changed since they were last returned. "" is the root."""
        if sys.platform != "linux":
            return paths
        status, mounts = os.stat(self._root), _mounts(self._root)
        ground = status.st_dev, status.st_ino, mounts
        if not (self._queue and ground == self._ground and self._queue.catch_up()):
            is_local = bool(mounts) and LOCAL.issuperset(mounts.values())
            self._ground, self._queue = ground, _Queue(self._root, _allowance() if is_local else 0)
        doubted = paths - self._queue.quiet
        self._queue.watch(doubted)
        return doubted


class _Queue:
    """Each file has a watch of its own, as its folder's misses a write through a hard link."""

    def __init__(self, root: Path, room: int) -> None:
        self.quiet: set[str] = set()  # Watched, and without an event since.
        self._root, self._room = root, room
        self._paths: defaultdict[int, set[str]] = defaultdict(set)  # By their watch's number.
        self._folders: dict[str, bool] = {}  # Whether each is watched, and so are all above it.
        self._refused: set[str] = set()
        self._descriptor = _libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC) if room else -1
        if self._descriptor >= 0:
            weakref.finalize(self, os.close, self._descriptor)

    def catch_up(self) -> bool:
        """Take in the events. Return False if they do not tell which paths are affected."""
        for number, kind in self._events():
            # When a folder moves, the files in it get no event.
            if kind & _OVERFLOW or (kind & _IS_FOLDER and not kind & _CREATE):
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
            self._folders[path] = is_reached and self._add(path, _ONLY_FOLDER)
        return self._folders[path]

    def _add(self, path: str, flags: int = 0) -> bool:
        if len(self._paths) >= self._room:
            return False
        whole, flags = os.fsencode(f"{self._root}/{path}"), flags | _CHANGES | _DONT_FOLLOW
        if (number := _libc.inotify_add_watch(self._descriptor, whole, flags)) < 0:
            return False
        self._paths[number].add(path)
        return True

    def _events(self) -> Iterator[tuple[int, int]]:
        with suppress(BlockingIOError):
            while self._descriptor >= 0:
                data, at = os.read(self._descriptor, 1 << 16), 0
                while at < len(data):
                    number, kind, _, length = _EVENT.unpack_from(data, at)
                    at += _EVENT.size + length
                    yield number, kind


def _allowance() -> int:
    with suppress(OSError):
        return int(SHARE * int(Path("/proc/sys/fs/inotify/max_user_watches").read_bytes()))
    return 0


def _mounts(root: Path) -> dict[str, str]:
    """Return the type of the file system that the root is on, and of each one below it."""
    with suppress(OSError):
        types = {f"{m.mountpoint.rstrip('/')}/": m.fstype for m in psutil.disk_partitions(all=True)}
        own = max((each for each in types if f"{root}/".startswith(each)), key=len, default="")
        return {at: type for at, type in types.items() if at == own or at.startswith(f"{root}/")}
    return {}
