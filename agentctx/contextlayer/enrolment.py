"""The repositories that the user has enrolled. Unasked, we write in no others.

A record has a clone's path and a random token, which is also in the clone's git folder. Another
clone at the same path lacks the token.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentctx.contextlayer.workspace import FOLDERS, SYMBOLS, Workspace
from agentctx.core.files import write_atomically
from agentctx.core.folders import Folders, make_private
from agentctx.core.git.command import GitError
from agentctx.core.git.ownership import repository_at
from agentctx.core.git.repository import Repository
from agentctx.hooks import blocks


class Record(NamedTuple):
    root: Path
    token: bytes  # Empty in a record of version 0.1.
    written_ns: int


def enrol(workspace: Workspace) -> None:
    make_private(workspace.folders.data)
    make_private(workspace.folders.enrolled)
    token_file = _token_file(workspace.require_repository())
    if not (token := blocks.read_unless_link(token_file)):
        token_file.unlink(missing_ok=True)
        write_atomically(token_file, token := os.urandom(16).hex().encode())
    # A bare repository has no checkout of its own, so one of its worktrees stands for it.
    main = Path(workspace.project)
    root = main if (main / ".git").exists() else workspace.root
    write_atomically(_record_file(workspace), os.fsencode(root) + b"\0" + token, 0o600)


def add_token(workspace: Workspace) -> None:
    """Give an enrolled repository's record a token, if it has none yet."""
    with suppress(FileNotFoundError):
        if not _read(_record_file(workspace)).token:
            enrol(workspace)


def withdraw(workspace: Workspace) -> None:
    _record_file(workspace).unlink(missing_ok=True)
    if workspace.repository:
        _token_file(workspace.repository).unlink(missing_ok=True)


def is_enrolled(workspace: Workspace) -> bool:
    with suppress(OSError):
        if workspace.repository:
            return _belongs_to(_read(_record_file(workspace)), workspace.repository)
    return False


def records(folders: Folders) -> list[Record]:
    found = []
    for file in folders.enrolled.glob("[!.]*"):
        with suppress(OSError):
            found.append(_read(file))
    return found


def repositories(folders: Folders) -> list[Repository]:
    """Return the enrolled repositories that exist now. One on an unmounted disk stays enrolled."""
    found = []
    for record in records(folders):
        with suppress(OSError, ValueError, GitError):
            if (repository := repository_at(record.root)) and _belongs_to(record, repository):
                found.append(repository)
    return sorted(found, key=lambda repository: repository.root)


def _belongs_to(record: Record, repository: Repository) -> bool:
    """Return whether the record is this clone's.

    A record without a token is judged by what `init` left, which no clone brings along.
    """
    if record.token:
        return blocks.read_unless_link(_token_file(repository)) == record.token
    if (repository.common / "agentctx/hook").exists():
        return True
    synced = any((record.root / folder / SYMBOLS).exists() for folder in FOLDERS)
    with os.scandir(repository.common) as parts:
        return synced and any(each.stat().st_mtime_ns < record.written_ns for each in parts)


def _read(file: Path) -> Record:
    root, _, token = file.read_bytes().partition(b"\0")
    return Record(Path(os.fsdecode(root)), token, file.stat().st_mtime_ns)


def _record_file(workspace: Workspace) -> Path:
    return workspace.folders.enrolled / workspace.key


def _token_file(repository: Repository) -> Path:
    return repository.common / "agentctx-enrolment"
