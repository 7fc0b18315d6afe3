"""A cheap way for a view that stays open to learn that it should look again."""

import os
from contextlib import suppress
from pathlib import Path

from agentctx.api.sources import CHANGE_STAMP, Stamp, StampParams
from agentctx.core import clock
from agentctx.core.errors import AgentctxError
from agentctx.core.fingerprints import fingerprint
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts
from agentctx.store import session_list


@handles(CHANGE_STAMP)
def change_stamp(context: Context, asked: StampParams) -> Stamp:
    """Return a hash of the sessions, settings, fixes, alerts, digests, notes and HEAD."""
    context.catch_up()
    folders = context.folders
    paths = [folders.settings, folders.alerts, folders.digests, folders.enrolled]
    paths.append(folders.data / "fixes")
    # A period such as "the last 7 days" moves on by a bucket at a time.
    state: list[object] = [session_list.state(context.db), clock.now() // clock.BUCKET]
    with suppress(AgentctxError, OSError):  # The operations that need a checkout report these.
        workspace = checkouts.workspace(context, asked.repo)
        state.append(checkouts.head(workspace))
        paths += sorted(workspace.path(workspace.folder).glob("*"))
    return {"mark": str(fingerprint(ascii([state, *map(_stamp, paths)])))}


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.lstat(path)
        return status.st_mtime_ns, status.st_size
    return None
