"""Notices when an enrolled repository's HEAD moves, which a reset or a GUI does without a hook.

It also notices when a person writes in a file that git ignores as ours, and must ignore no longer.
"""

import threading
import time
from functools import partial
from pathlib import Path

from agentctx.api.context import REFRESH, RefreshParams
from agentctx.contextlayer import enrolment, ignores
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import Folders
from agentctx.core.git.repository import Repository, stamp
from agentctx.daemon.jobs import Backoff, JobRunner
from agentctx.daemon.log import log
from agentctx.operations import table

POLL_SECONDS = 0.5
POLLS_PER_LISTING = 4  # A listing finds new repositories and worktrees.
LONGEST_RETRY_SECONDS = 120  # Before a sync that failed is tried again.


class HeadWatcher:
    """Has a thread of its own, so that a long ingest delays no sync, nor a cold index an ingest."""

    def __init__(self, caller: Caller, folders: Folders, runner: JobRunner) -> None:
        self._caller, self._folders, self._runner = caller, folders, runner
        self._checkouts: list[Repository] = []
        self._seen: dict[Path, object] = {}
        self._files: dict[Path, set[object]] = {}
        self._failing: dict[Path, Backoff] = {}

    def start(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while True:
            self._runner.run("list repositories", self._list)
            for _ in range(POLLS_PER_LISTING):
                for each in self._checkouts:
                    self._runner.run(f"sync {each.root}", partial(self._look, each))
                time.sleep(POLL_SECONDS)

    def _list(self) -> None:
        enrolled = enrolment.repositories(self._folders)
        linked = [Repository(root) for each in enrolled for root in each.worktrees()]
        self._checkouts = enrolled + linked
        roots = {each.root for each in self._checkouts}
        self._seen = {root: head_stamp for root, head_stamp in self._seen.items() if root in roots}
        self._files = {root: each for root, each in self._files.items() if root in roots}
        self._failing = {root: each for root, each in self._failing.items() if root in roots}

    def _look(self, repository: Repository) -> None:
        root, head_stamp = repository.root, repository.head_stamp()
        again = root in self._failing and time.monotonic() >= self._failing[root].due
        is_known = self._seen.get(root) == head_stamp and _stamps(root) <= self._files.get(
            root, set()
        )
        if (is_known and not again) or not any(head_stamp):
            return
        if repository.is_busy() or repository.is_locked():
            return
        self._seen[root] = head_stamp
        try:
            self._sync(root)
        except Exception:
            self._failing.setdefault(root, Backoff(LONGEST_RETRY_SECONDS)).failed()
            raise
        finally:
            self._files[root] = _stamps(root)
        self._failing.pop(root, None)

    def _sync(self, root: Path) -> None:
        done = table.call(REFRESH, RefreshParams(str(root)), self._caller)
        if done.get("busy"):
            del self._seen[root]
        if done.get("changed"):
            log.info("synced", root=str(root), changed=done["changed"])
        if done.get("errors"):
            raise AgentctxError(" ".join(done["errors"]))


def _stamps(root: Path) -> set[object]:
    return {*filter(None, (stamp(f"{root}/{name}") for name in ignores.SHAREABLE))}
