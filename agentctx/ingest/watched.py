"""Scans that look only at what has changed, for a process that lives on. Linux only.

The result is that of a full scan. Whatever file events cannot vouch for is looked at every time: a
folder without a watch, a link, and a transcript with companion files.
"""

import math
import os
import stat
import sys
import threading
import time
from collections import defaultdict
from typing import NamedTuple

from agentctx.core.caller import Caller
from agentctx.core.memo import Memo
from agentctx.ingest import discovery, inotify, parsers
from agentctx.ingest.discovery import Found, Listing, Root, Scan
from agentctx.ingest.sources.places import no_companions


def go_by_events(caller: Caller, doubt_every: float = math.inf) -> None:
    """Make this process's scans go by file events, where the system and the user allow it."""
    if sys.platform == "linux" and caller.env.get("AGENTCTX_WATCH") != "0":
        discovery.quick_scan = Watched(doubt_every).scan


class Watched:
    def __init__(self, doubt_every: float = math.inf) -> None:
        """After so many seconds, the next scan looks at every file."""
        self._doubt_every, self._doubt_at = doubt_every, time.monotonic() + doubt_every
        self._lock = threading.Lock()
        self._trees: dict[Root, _Tree] = {}
        self._joined: Memo[Scan] = Memo(4)

    def scan(self, roots: list[Root], afresh: bool) -> Scan:
        """Return the roots' transcripts: the very same object, for as long as nothing changes."""
        with self._lock:
            if time.monotonic() >= self._doubt_at:
                afresh, self._doubt_at = True, time.monotonic() + self._doubt_every
            parts = [self._of(root, afresh) for root in roots]
        if len(parts) == 1:
            return parts[0]
        return self._joined.get(tuple(roots), lambda: _joined(parts), parts)

    def _of(self, root: Root, afresh: bool) -> Scan:
        tree = self._trees.pop(root, None)  # One that fails halfway is not kept.
        if not os.path.isdir(root.path):
            if tree:
                tree.events.close()
            return discovery.full_scan([root])
        tree = tree or _Tree(root)
        try:
            found = tree.scan(afresh)
        except BaseException:
            tree.events.close()
            raise
        self._trees[root] = tree
        return found


class _Folder(NamedTuple):
    listing: Listing
    files: dict[bytes, Found]  # Those whose every change is an event in this folder.
    polled: list[bytes]  # The others.


class _Tree:
    """The folders below one root."""

    def __init__(self, root: Root) -> None:
        self.events = inotify.Inotify()
        self._agent, self._top = root.agent, os.fsencode(root.path)
        self._paths: dict[int, bytes] = {}  # Of the watches.
        self._folders: dict[bytes, _Folder] = {}  # Watched, and unchanged since they were listed.
        self._targets: dict[bytes, object] = {}  # What the root and the links led to.
        self._polled: list[bytes] = []
        self._must_walk = True
        self._last = Scan({}, {})

    def scan(self, afresh: bool) -> Scan:
        written = self._take_events()
        if afresh or any(_target(path) != was for path, was in self._targets.items()):
            self._forget()
        news = Scan({}, {})
        for folder, paths in written.items():
            self._update(folder, paths, news)
        if not self._must_walk:
            for path in self._polled:
                discovery.add_file(self._agent, path, news)
            gone = any(path in self._last.files for path in self._polled if path not in news.files)
            self._must_walk = gone or bool(news.closed)
        if self._must_walk:
            self._walk()
        elif not news.files.items() <= self._last.files.items():
            self._last = Scan(self._last.files | news.files, {})
        return self._last

    def _take_events(self) -> dict[bytes, set[bytes]]:
        """Drop the listings that are out of date, and return the written files of each folder."""
        written = defaultdict(set)
        for watch, kind, name in self.events.events():
            if not name or (kind & inotify.ISDIR and not kind & inotify.CREATE):
                self._forget()  # Events were lost, or a folder has moved or gone.
            elif (folder := self._paths.get(watch)) is None:
                continue
            elif kind == inotify.MODIFY:
                written[folder].add(os.path.join(folder, name))
            else:
                self._drop(folder)
        return written

    def _update(self, folder: bytes, paths: set[bytes], news: Scan) -> None:
        if kept := self._folders.get(folder):
            for path in paths & kept.files.keys():
                discovery.add_file(self._agent, path, news)
                if path in news.files:
                    kept.files[path] = news.files[path]
                else:
                    self._drop(folder)

    def _drop(self, folder: bytes) -> None:
        self._folders.pop(folder, None)
        self._must_walk = True

    def _forget(self) -> None:
        self._paths, self._folders, self._targets, self._must_walk = {}, {}, {}, True

    def _walk(self) -> None:
        self._must_walk, self._polled, found = False, [], Scan({}, {})
        self._targets.setdefault(self._top, _target(self._top))
        discovery.walk(self._agent, self._top, found, self._visit)
        self._must_walk |= bool(found.closed)
        if found != self._last:
            self._last = found

    def _visit(self, agent: str, folder: bytes, into: Scan) -> Listing:
        if not (kept := self._folders.get(folder)):
            watch = self.events.watch(folder)  # First, so that no change falls between the two.
            # A folder that two paths lead to has one watch, which serves the first.
            if watch is None or self._paths.setdefault(watch, folder) != folder:
                self._must_walk = True
                return discovery.visit(agent, folder, into)
            kept = self._folders[folder] = _listed(agent, folder)
        for link in kept.listing.links:
            self._targets.setdefault(link, _target(link))
        into.files.update(kept.files)
        for path in kept.polled:
            discovery.add_file(agent, path, into)
        self._polled += kept.polled
        return kept.listing


def _listed(agent: str, folder: bytes) -> _Folder:
    listing, files = Listing(agent, folder), {}
    stands_alone = parsers.places(agent).companions is no_companions
    for path in [*listing.logs, *listing.others] if stands_alone else listing.logs:
        try:
            status = os.lstat(path)
        except OSError:
            continue
        # A write through another name is an event in that name's folder.
        if stat.S_ISREG(status.st_mode) and status.st_nlink == 1:
            files[path] = Found(agent, status.st_size, status.st_mtime_ns)
    return _Folder(listing, files, [p for p in (*listing.logs, *listing.others) if p not in files])


def _target(path: bytes) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _joined(parts: list[Scan]) -> Scan:
    whole = Scan({}, {})
    for part in parts:
        whole.files.update(part.files)
        whole.closed.update(part.closed)
    return whole
