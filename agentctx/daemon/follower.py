"""Keeps the store current: by file events, by polling busy files, and by occasional full scans."""

import time

import structlog

from agentctx.core.caller import Caller
from agentctx.core.folders import Folders
from agentctx.daemon.hints import Hints
from agentctx.ingest import discovery
from agentctx.ingest.discovery import Found, Root, Scan
from agentctx.operations import context

TICK = 0.5  # Seconds between polls of the busy files.
BUSY = 32  # How many of the most recently changed files are polled.
SCAN_SHARE = 0.001  # Of one core. The larger the history, the rarer its full scans.
SCAN_EVERY = (2.0, 300.0)  # Seconds, at least and at most.

log = structlog.get_logger()


class Follower:
    def __init__(self, caller: Caller, folders: Folders) -> None:
        self._caller = caller
        self._folders = folders
        self._hints = Hints(enabled=caller.env.get("AGENTCTX_WATCH") != "0")
        self._roots: list[Root] = []
        self._busy: dict[bytes, Found] = {}
        self._next_scan = 0.0

    def wait(self) -> None:
        if self._hints.arrived.wait(TICK):
            time.sleep(0.05)  # An agent writes several lines at once.

    def step(self) -> bool:
        """Returns whether the store may have changed."""
        self._hints.follow(self._roots)
        changed, doubt = self._hints.take()
        if doubt or time.monotonic() >= self._next_scan:
            return self._scan_all()
        # macOS reports no appends to a file that is held open, as Codex holds its rollouts.
        scan = Scan({}, {})
        for path, agent in ({p: found.agent for p, found in self._busy.items()} | changed).items():
            discovery.look(agent, path, scan)
        if fresh := {
            path: found for path, found in scan.files.items() if self._busy.get(path) != found
        }:
            self._remember(self._busy | fresh)
            with context.opened(self._caller, self._folders) as opened:
                opened.ingest.catch_up(Scan(fresh, {}), partial=True)
        return bool(fresh)

    def _scan_all(self) -> bool:
        started = time.thread_time()
        self._next_scan = time.monotonic() + SCAN_EVERY[0]
        with context.opened(self._caller, self._folders) as opened:
            self._roots = opened.roots
            self._hints.follow(self._roots)
            self._hints.take()
            scan = discovery.scan(self._roots)
            before = self._busy
            self._remember(scan.files)
            looking = time.thread_time() - started
            if read := opened.ingest.catch_up(scan):
                log.info("read transcripts", changed=read, total=len(scan.files))
        cost = 2 * looking if read else time.thread_time() - started
        pause = min(max(cost / SCAN_SHARE, SCAN_EVERY[0]), SCAN_EVERY[1])
        self._next_scan = time.monotonic() + pause
        return bool(read) or self._busy != before

    def _remember(self, files: dict[bytes, Found]) -> None:
        self._busy = dict(sorted(files.items(), key=lambda item: item[1].mtime_ns)[-BUSY:])
