"""Keeps the store current: by file events, by polling busy files, and by occasional full scans."""

import time
from contextlib import suppress
from functools import partial

from agentctx.api.base import NoParams
from agentctx.api.sources import SKIM_BACKLOG
from agentctx.core import clock
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import Folders
from agentctx.core.worker import Worker
from agentctx.daemon.file_events import FileEvents
from agentctx.daemon.jobs import Backoff
from agentctx.daemon.log import log
from agentctx.ingest import discovery
from agentctx.ingest.discovery import Found, Root, Scan
from agentctx.operations import base, table
from agentctx.service import notify
from agentctx.store import database

POLL_SECONDS = 0.5  # Of the busy files.
BUSY = 32  # How many of the most recently changed files are polled.
SCAN_SHARE = 0.001  # Of one core. The larger the history, the rarer its full scans.
SCAN_EVERY = (2.0, 300.0)  # Seconds, at least and at most.
LONGEST_RETRY_SECONDS = 30  # Before a read that failed is tried again.
STALLED_AFTER = 5  # Failures in a row, which take about 15 seconds.


class TranscriptWatcher:
    def __init__(self, caller: Caller, folders: Folders) -> None:
        self._caller = caller
        self._folders = folders
        self._events = FileEvents(enabled=caller.env.get("AGENTCTX_WATCH") != "0")
        self._roots: list[Root] = []
        self._busy: dict[bytes, Found] = {}
        self._next_scan = 0.0
        self._backoff = Backoff(LONGEST_RETRY_SECONDS)
        self._failures, self._may_notify = 0, True
        self.worker = Worker("the backlog", partial(table.call, SKIM_BACKLOG, NoParams(), caller))

    @property
    def is_behind(self) -> bool:
        return self.worker.is_running

    def wait(self) -> None:
        if self._events.arrived.wait(POLL_SECONDS):
            time.sleep(0.05)  # An agent writes several lines at once.

    def step(self) -> bool:
        """Read what is new, and return whether the store may have changed."""
        if time.monotonic() < self._backoff.due:
            self._events.take()
            return False
        try:
            return self._step()
        except Exception as error:
            self._backoff.failed()
            self._tell_of_stall(error)
            self._next_scan = 0.0  # The events are spent, so only a scan finds what was not stored.
            raise

    def _step(self) -> bool:
        if self.is_behind:
            self._events.arrived.clear()
            if self.worker.poll() is None:
                return False
            log.info("read a large backlog")
            self._scan_all()
            return True
        self._events.follow(self._roots)
        changed, doubt = self._events.take()
        if doubt or time.monotonic() >= self._next_scan:
            return self._scan_all()
        # macOS reports no appends to a file that is held open, as Codex holds its rollouts.
        scan = Scan({}, {})
        for path, agent in ({p: found.agent for p, found in self._busy.items()} | changed).items():
            discovery.add_file(agent, path, scan)
        if fresh := {
            path: found for path, found in scan.files.items() if self._busy.get(path) != found
        }:
            self._remember(self._busy | fresh)
            with base.opened(self._caller, self._folders) as opened:
                self._read(opened, Scan(fresh, {}), partial=True)
        return bool(fresh)

    def _scan_all(self) -> bool:
        started = time.thread_time()
        with base.opened(self._caller, self._folders) as opened:
            self._roots, self._may_notify = opened.roots, opened.settings.notify.desktop
            self._events.follow(self._roots)
            self._events.take()
            scan = discovery.scan(self._roots, afresh=True)
            before = self._busy
            self._remember(scan.files)
            looking = time.thread_time() - started
            if read := self._read(opened, scan):
                log.info("read transcripts", changed=read, total=len(scan.files))
        cost = 2 * looking if read else time.thread_time() - started
        pause = min(max(cost / SCAN_SHARE, SCAN_EVERY[0]), SCAN_EVERY[1])
        self._next_scan = time.monotonic() + pause
        return bool(read) or self._busy != before

    def _read(self, opened: base.Context, scan: Scan, partial: bool = False) -> int:
        if isinstance(opened.db, database.ReadOnly):
            raise AgentctxError(database.read_only(opened.store))
        # What was only skimmed is left to `SkimJob`.
        if opened.ingest.backlog(scan, partial, clock.FOREVER):
            self.worker.start()
            return 0
        read = opened.ingest.catch_up(scan, partial=partial, skim_before=clock.FOREVER)
        self._backoff, self._failures = Backoff(LONGEST_RETRY_SECONDS), 0
        return read

    def _tell_of_stall(self, error: Exception) -> None:
        """Notify the user once that nothing is being stored. Nobody reads a daemon's log."""
        self._failures += 1
        if self._failures == STALLED_AFTER and self._may_notify:
            with suppress(AgentctxError):
                notify.desktop("agentctx has stopped recording", str(error))

    def _remember(self, files: dict[bytes, Found]) -> None:
        self._busy = dict(sorted(files.items(), key=lambda item: item[1].mtime_ns)[-BUSY:])
