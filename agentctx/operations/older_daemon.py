"""Keeps a newer copy of agentctx from migrating the store under a daemon that could not read it."""

import os
from pathlib import Path

from agentctx.client import daemon_process
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import Folders

RETIRING = 8  # Seconds. A daemon whose own installation was upgraded retires within them.


def make_way(caller: Caller, folders: Folders, store: Path, format: int) -> None:
    """Raise unless every daemon that records to the store can read that format."""

    def is_clear() -> bool:
        if daemon_process.pid(caller.home) in (None, os.getpid()):
            return True
        answer = daemon_process.inquire(caller) or {}
        theirs = Path(answer.get("store") or folders.store)
        return theirs.resolve() != store.resolve() or answer.get("format", 0) >= format

    if not daemon_process.eventually(is_clear, RETIRING):
        pid = daemon_process.pid(caller.home)
        raise AgentctxError(
            f"The daemon (process {pid}) is an older agentctx, and would stop "
            f"recording if this one upgraded {store}. Nothing was changed. Run `agentctx daemon "
            "install` with this copy to replace the daemon, or give this copy a store of its own "
            "in AGENTCTX_AUDIT_DB."
        )
