"""Temporary folders of the rig, and the removal of those that a killed rig has left."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agentctx.core import locks
from agentctx.rig import trees

_LOCK = "agentctx-rig.lock"


@contextmanager
def folder(kind: str) -> Iterator[Path]:
    """Yield a private folder, which is locked for as long as it is in use and then removed."""
    made = Path(tempfile.mkdtemp(prefix=f"agentctx-{kind}-")).resolve()
    with locks.opened(made / _LOCK) as lock:
        try:
            lock.wait()
            lock.leave_note("in use")
            yield made
        finally:
            trees.remove(made)


def remove_abandoned() -> None:
    """Remove each folder whose lock was taken once and is free now."""
    for left in Path(tempfile.gettempdir()).glob("agentctx-*"):
        with suppress(OSError):
            if left.lstat().st_uid != os.getuid() or not (left / _LOCK).is_file():
                continue
            with locks.opened(left / _LOCK) as lock:
                if lock.note() and lock.acquire():
                    trees.remove(left)
