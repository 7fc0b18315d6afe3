"""Lists, copies and removes folders that an agent may have left locked, linked or very deep.

os.walk and shutil.rmtree recurse, and give up at about a thousand levels.
"""

import os
import shutil
import stat
import uuid
from collections.abc import Collection, Iterator
from pathlib import Path

from agentctx.core.errors import AgentctxError

_LEFT_BEHIND = (".git", "__pycache__")


def files(folder: Path, skipped: Collection[str] = _LEFT_BEHIND) -> list[tuple[str, Path]]:
    """Return each file's relative name and path. Links are listed, and not followed."""
    found = (Path(e) for e in _entries(folder, skipped) if not e.is_dir(follow_symlinks=False))
    return sorted((path.relative_to(folder).as_posix(), path) for path in found)


def copy(source: Path, target: Path) -> None:
    """Copy a folder, and make the copy writable: a fixture may be read-only."""
    try:
        shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns(*_LEFT_BEHIND))
    except shutil.Error as error:
        raise AgentctxError(f"{source} cannot be copied: {error.args[0][0][2]}") from None
    except RecursionError:
        raise AgentctxError(f"{source} cannot be copied: its folders nest too deep") from None
    unlock(target)


def unlock(folder: Path) -> None:
    folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
    for entry in _entries(folder):
        needed = stat.S_IRWXU if entry.is_dir(follow_symlinks=False) else stat.S_IWUSR
        if not entry.is_symlink() and (mode := entry.stat().st_mode) & needed != needed:
            os.chmod(entry, mode | needed)


def remove(path: Path) -> None:
    """Remove a file or folder. Inner folders move to the top first, so no path is too long."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    path.chmod(stat.S_IRWXU)
    waiting = [path]
    while waiting:
        for entry in list(os.scandir(folder := waiting.pop())):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry, stat.S_IRWXU)
                waiting.append(Path(entry).rename(path / uuid.uuid4().hex))
            else:
                os.unlink(entry)
        if folder != path:
            folder.rmdir()
    path.rmdir()


def _entries(folder: Path, skipped: Collection[str] = ()) -> Iterator[os.DirEntry[str]]:
    """Yield every entry. A folder comes before it is opened, so that it can be unlocked."""
    waiting = [str(folder)]
    while waiting:
        for entry in list(os.scandir(waiting.pop())):
            yield entry
            if entry.is_dir(follow_symlinks=False) and entry.name not in skipped:
                waiting.append(entry.path)
