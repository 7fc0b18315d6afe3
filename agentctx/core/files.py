"""Writing a file so that nobody ever sees half of it."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

DRAFTS = ".agentctx-" + "?" * 12  # A pattern for the names of files that are being written.


def write_atomically(path: Path, data: bytes, mode: int = 0o644, durable: bool = True) -> bool:
    """Write the file, and return whether it changed. Links and permissions are kept."""
    if path.exists() and not path.is_file():  # A device or a pipe; a folder fails here.
        path.write_bytes(data)
        return True
    with suppress(FileNotFoundError):
        if path.read_bytes() == data:
            return False
    with replacing(path, mode, durable) as file:
        file.write(data)
    return True


@contextmanager
def replacing(path: Path, mode: int | None = None, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a file that takes the path's place if the block ends well."""
    with drafting(path, mode, durable) as draft, draft.open("wb") as file:
        yield file


@contextmanager
def drafting(path: Path, mode: int | None = None, durable: bool = True) -> Iterator[Path]:
    """Yield an empty file's name. The file takes the path's place if the block ends well.

    A file that is there already keeps its permissions. Without `mode`, the umask decides.
    """
    path = path.resolve()
    with suppress(FileNotFoundError):
        mode = stat.S_IMODE(path.stat().st_mode)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".agentctx-{os.urandom(6).hex()}")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    descriptor = os.open(draft, flags, 0o666 if mode is None else 0o600)
    try:
        yield draft
        if mode is not None:
            os.fchmod(descriptor, mode)
        if durable:
            os.fsync(descriptor)
        os.replace(draft, path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    finally:
        os.close(descriptor)
