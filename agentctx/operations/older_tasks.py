"""Has git ignore the tasks that version 0.1 saved, on every branch of every known repository."""

from contextlib import suppress
from pathlib import Path

from agentctx.contextlayer import enrolment, ignores, tasks
from agentctx.contextlayer.workspace import FOLDERS, Workspace
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import Folders
from agentctx.core.settings import Settings
from agentctx.store import queries
from agentctx.store.database import Store


def protect(db: Store, caller: Caller, settings: Settings, folders: Folders) -> None:
    """Call this on an upgrade. Hooks run in the background, and so are later than `git add -A`."""
    enrolled = enrolment.repositories(folders)
    roots = {root for each in enrolled for root in (each.root, *each.worktrees())}
    for root in roots | set(map(Path, queries.checkouts(db))):
        with suppress(AgentctxError, OSError, ValueError):
            if any((root / name / tasks.CURRENT).exists() for name in FOLDERS):
                ignores.overtake(Workspace(str(root), caller, settings, folders))
