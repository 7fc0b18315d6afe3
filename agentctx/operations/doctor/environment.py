"""What several checks need. Each thing is looked at once, and none of it is changed."""

import sqlite3
import tempfile
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from agentctx.api.base import Skipped
from agentctx.api.sources import Difference
from agentctx.client import daemon_process, remote
from agentctx.core import settings, settings_loading
from agentctx.core.caller import MEMORY, Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.folders import Folders
from agentctx.core.totals import Totals
from agentctx.ingest import checking, discovery
from agentctx.ingest.planning import PARSERS
from agentctx.operations import base, own_totals
from agentctx.operations.doctor import integrity
from agentctx.operations.doctor.finding import Blocked, Finding
from agentctx.operations.spend import usage
from agentctx.service.control import Control
from agentctx.store import jobs, queries, read_offsets

UNREAD = 200 << 20  # Bytes. A change of format shows in the newest transcripts.


class History(NamedTuple):
    skipped: Skipped
    models: dict[str, Totals]
    failed_deliveries: list[jobs.Delivery]
    left_out: int  # Older transcripts that the store has not read yet, and nor have we.
    compared: int  # Totals that the agents wrote, in the newest transcripts.
    miscounts: list[Difference]


class Environment(ExitStack):
    def __init__(self, caller: Caller, folders: Folders, notify: bool = False) -> None:
        super().__init__()
        self.caller, self.folders, self.home = caller, folders, caller.home
        self.store = Path(caller.store() or folders.store)
        self.control = Control(caller, folders)
        self.notify = notify
        self.send_errors: dict[str, str] = {}  # Each channel is tried once, even with --fix.

    def scratch(self) -> Path:
        """Return a new folder, which is removed when the `with` block ends."""
        return Path(self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))

    def clear_cache(self) -> None:
        """Look again after a repair, but not at the transcripts, which no repair changes."""
        for name in ("store_state", "answer"):
            self.__dict__.pop(name, None)

    def load_settings(self) -> settings.Settings:
        path = self.folders.settings
        if path.exists() and not path.is_file():  # Opening a pipe would wait for ever.
            raise AgentctxError(f"{path} is not a file. Remove it.")
        return settings_loading.load(path, self.caller)

    @cached_property
    def settings(self) -> settings.Settings:
        try:
            return self.load_settings()
        except (AgentctxError, OSError):
            raise Blocked("The settings must be mended first.") from None

    @cached_property
    def store_state(self) -> Finding:
        if self.caller.store() == MEMORY:
            return Finding("ok", f"{self.caller.variable('AUDIT_DB')[0]} says to keep none.")
        return integrity.examine(self.store)

    def require_basics(self) -> None:
        """Raise Blocked unless the settings and the store are sound, as daemon and tools need."""
        if self.settings and self.store_state.status == "fail":
            raise Blocked("The store must be mended first.")

    @cached_property
    def roots(self) -> list[discovery.Root]:
        return discovery.transcript_roots(self.caller, self.settings)

    @cached_property
    def scan(self) -> discovery.Scan:
        return discovery.scan(self.roots)

    @cached_property
    def answer(self) -> dict[str, Any] | None:
        """Return the daemon's reply, if one runs. Connecting to systemd's socket starts one."""
        if daemon_process.pid(self.home) is None:
            return None
        daemon_process.eventually(lambda: remote.is_listening(self.home), 2)  # It may be starting.
        return daemon_process.inquire(self.caller, probe=True)

    @property
    def daemon_view(self) -> dict[str, Any] | None:
        return self.answer.get("sight") if self.answer else None

    @cached_property
    def history(self) -> History:
        """Return what was skipped and used, from an up-to-date copy of the store."""
        scan, copy = self.scan, self.scratch() / "store.db"
        if self.store_state.status != "fail" and self.store.is_file():
            with integrity.reading(self.store) as db, closing(sqlite3.connect(copy)) as target:
                db.backup(target)
        caller = self.caller._replace(env=self.caller.env | {"AGENTCTX_AUDIT_DB": str(copy)})
        try:
            with base.opened(caller, self.folders) as opened:
                left_out = _catch_up(opened, scan)
                # A session's other files may be among those that were left out.
                files = {} if left_out else checking.newest(scan.files)
                compared = list(checking.compare(opened.db, files))
                return History(
                    read_offsets.skips(opened.db, {}),
                    usage.grouped(opened, queries.Scope(), "model"),
                    jobs.latest_failures(opened.db),
                    left_out,
                    len(compared),
                    own_totals.differences(opened, compared),
                )
        except UsageError:  # A variable, which the check of the settings names.
            raise Blocked("The settings must be mended first.") from None


def _catch_up(opened: base.Context, scan: discovery.Scan) -> int:
    known = read_offsets.known(opened.db, scan.files)
    unread = [
        (path, file)
        for path, file in sorted(scan.files.items(), key=lambda item: -item[1].mtime_ns)
        if known.get(path, ())[:3] != (file.size, file.mtime_ns, PARSERS[file.agent])
    ]
    newest, size = {}, 0
    for path, file in unread:
        if size < UNREAD:
            newest[path] = file
            size += file.size
    opened.ingest.catch_up(discovery.Scan(newest, {}), partial=True)
    return len(unread) - len(newest)
