"""The repositories that the user has enrolled. Unasked, we write in no others."""

import os
from contextlib import suppress
from pathlib import Path

from agentctx.contextlayer.workspace import Workspace
from agentctx.core.files import write_atomically
from agentctx.core.folders import Folders, make_private
from agentctx.core.git.command import GitError
from agentctx.core.git.ownership import repository_at
from agentctx.core.git.repository import Repository


def enrol(workspace: Workspace) -> None:
    make_private(workspace.folders.data)
    make_private(workspace.folders.enrolled)
    # A bare repository has no checkout of its own, so one of its worktrees stands for it.
    main = Path(workspace.project)
    write_atomically(
        _record(workspace), os.fsencode(main if (main / ".git").exists() else workspace.root), 0o600
    )


def withdraw(workspace: Workspace) -> None:
    _record(workspace).unlink(missing_ok=True)


def is_enrolled(workspace: Workspace) -> bool:
    return _record(workspace).is_file()


def repositories(folders: Folders) -> list[Repository]:
    """Those that are there now. One on a disk that is not mounted stays enrolled."""
    found = []
    for record in folders.enrolled.glob("[!.]*"):
        with suppress(OSError, ValueError, GitError):
            if repository := repository_at(Path(os.fsdecode(record.read_bytes()))):
                found.append(repository)
    return sorted(found, key=lambda repository: repository.root)


def _record(workspace: Workspace) -> Path:
    return workspace.folders.enrolled / workspace.key
