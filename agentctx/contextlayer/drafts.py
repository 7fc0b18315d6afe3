"""Removes the temporary files of writers that were killed before they could rename them."""

import os
from contextlib import suppress
from pathlib import Path

from agentctx.client import daemon_process
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.confinement import Refused, confined

DRAFT = ".agentctx-" + "[0-9a-f]" * 12  # As `core/files.py` names them.
TIMEOUT_SECONDS = 2


def sweep(workspace: Workspace) -> None:
    """Remove leftover temporary files.

    Call this under the workspace's lock. Beside a target, a writer without that lock may be at
    work, and is given time to finish.
    """
    own = {workspace.folder, workspace.own("tasks")}
    for folder in own | {os.path.dirname(target.file) for target in workspace.targets.values()}:
        with suppress(OSError, Refused):
            drafts = list(confined(workspace.root, folder).glob(DRAFT))
            _remove(drafts, 0 if folder in own else TIMEOUT_SECONDS)


def _remove(drafts: list[Path], seconds: float) -> None:
    daemon_process.eventually(lambda: not any(map(os.path.lexists, drafts)), seconds)
    for draft in drafts:
        draft.unlink(missing_ok=True)
