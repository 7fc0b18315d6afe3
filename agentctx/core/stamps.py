"""Tells from a file's size and time that it has not changed."""

import os
import time

Stamp = tuple[int, int] | None  # The size and the time, or None for a file that is missing.


def of(path: str | bytes) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def of_database(path: str) -> tuple[Stamp, Stamp]:
    """Return the stamps of a database and of its log. Each reader makes an empty log."""
    log = of(f"{os.path.realpath(path)}-wal")
    return of(path), log if log and log[0] else None


def now() -> int:
    """Return the time as the system gives it to files."""
    return time.clock_gettime_ns(time.CLOCK_REALTIME)


def is_settled(stamp: Stamp, at: int) -> bool:
    """Return whether any change after that time gives another stamp. Files' times move in ticks."""
    return stamp is None or stamp[1] < at - (10**8 if stamp[1] % 10**9 else 2 * 10**9)
