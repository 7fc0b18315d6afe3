"""Linux's file events, read directly from the kernel.

An event is queued before the call that caused it returns, so once the queue has been read, every
change that ended earlier is known. watchdog cannot promise that: it passes events through threads,
holds some back, and leaves a folder unwatched without saying so.
"""

import ctypes
import os
import struct
from collections.abc import Iterator
from contextlib import suppress

MODIFY, ATTRIB, MOVED_FROM, MOVED_TO, CREATE, DELETE = 0x2, 0x4, 0x40, 0x80, 0x100, 0x200
DELETE_SELF, MOVE_SELF, ISDIR = 0x400, 0x800, 0x40000000
CLOSE_WRITE, OVERFLOW, ONLY_FOLDER, DONT_FOLLOW = 0x8, 0x4000, 0x1000000, 0x2000000
_ALL = MODIFY | ATTRIB | MOVED_FROM | MOVED_TO | CREATE | DELETE | DELETE_SELF | MOVE_SELF
_HEADER = struct.Struct("iIII")
# File systems that only this kernel writes to, as <linux/magic.h> numbers them.
_LOCAL = {
    0xEF53: "ext4",
    0x58465342: "XFS",
    0x9123683E: "Btrfs",
    0x2FC12FC1: "ZFS",
    0xF2F52010: "F2FS",
    0xCA451A4E: "bcachefs",
    0x01021994: "tmpfs",
    0x794C7630: "overlay",
}

_libc = ctypes.CDLL(None)


class Inotify:
    """If the system allows no more instances, this one can watch nothing."""

    def __init__(self) -> None:
        self._descriptor: int = _libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)

    def watch(self, path: bytes, flags: int = 0) -> int | None:
        """Return the number of the path's watch, or None if its changes could go unreported."""
        if not _is_local(path):
            return None
        number: int = _libc.inotify_add_watch(self._descriptor, path, _ALL | flags)
        return number if number >= 0 else None

    def events(self) -> Iterator[tuple[int, int, bytes]]:
        """Yield each waiting event's watch, kind and name. An overflow is one without a name."""
        with suppress(BlockingIOError):
            while self._descriptor >= 0:
                data, start = os.read(self._descriptor, 1 << 16), 0
                while start < len(data):
                    watch, kind, _, length = _HEADER.unpack_from(data, start)
                    start += _HEADER.size + length
                    yield watch, kind, data[start - length : start].rstrip(b"\0")

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)


def _is_local(folder: bytes) -> bool:
    status = (ctypes.c_ulong * 64)()  # A struct statfs, which begins with the type.
    return _libc.statfs(folder, status) == 0 and status[0] & 0xFFFFFFFF in _LOCAL
