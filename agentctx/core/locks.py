"""File locks. The kernel releases them when their holder dies, however it dies."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager


class Lock:
    """An exclusive lock, in whose file the holder can leave a short note for those who wait."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def acquire(self, *, shared: bool = False) -> bool:
        """Return whether the lock was free. Mere testers share it, so as not to collide."""
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        try:
            fcntl.flock(self._descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def wait(self) -> None:
        fcntl.flock(self._descriptor, fcntl.LOCK_EX)

    def is_at(self, path: str) -> bool:
        try:
            return os.path.samestat(os.fstat(self._descriptor), os.stat(path))
        except OSError:
            return False

    def reopen(self, path: str) -> None:
        """Let go, and stand for the file that is at the path now."""
        fresh = _open(path)
        os.dup2(fresh, self._descriptor, inheritable=False)
        os.close(fresh)

    def note(self) -> str:
        return os.pread(self._descriptor, 64, 0).decode(errors="replace").strip()

    def leave_note(self, text: str) -> None:
        os.pwrite(self._descriptor, text.encode().ljust(64), 0)


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Lock]:
    """Yield the lock, not yet acquired. Leaving the block releases it."""
    descriptor = _open(path)
    try:
        yield Lock(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def holding(path: str | os.PathLike[str]) -> Iterator[int]:
    """Wait for the lock, and hold it. A folder can be the lock, which leaves no file in it."""
    # Only a `.lock` is created, or a folder that was just moved would get a file in its place.
    is_file = os.fspath(path).endswith(".lock") and not os.path.isdir(path)
    descriptor = _open(path) if is_file else os.open(path, os.O_RDONLY)
    try:
        Lock(descriptor).wait()
        yield descriptor
    finally:
        os.close(descriptor)


def _open(path: str | os.PathLike[str]) -> int:
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
