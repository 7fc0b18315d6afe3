"""File events. They only say where to look first: any of them can be lost."""

import errno
import os
import threading
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from agentctx.daemon.log import log
from agentctx.ingest import discovery
from agentctx.ingest.discovery import Root

_KINDS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]
_REMEDIES = {
    errno.ENOSPC: "raise the fs.inotify.max_user_watches setting",
    errno.EMFILE: "raise the fs.inotify.max_user_instances setting",
}

UNWATCHED: dict[str, int] = {}  # The roots that are only polled, with the error's number.


class FileEvents(events.FileSystemEventHandler):
    def __init__(self, enabled: bool) -> None:
        self.arrived = threading.Event()
        self._observer = Observer() if enabled else None
        self._roots: list[Root] = []
        self._watches: dict[Root, tuple[int, ObservedWatch | None]] = {}
        self._mutex = threading.Lock()
        self._changed: dict[bytes, str] = {}
        self._doubt = False
        if self._observer:
            self._observer.start()

    def follow(self, roots: list[Root]) -> None:
        """Watch the roots that exist now. One that has appeared or was replaced needs a scan."""
        self._roots = roots
        present = {}
        for root in roots:
            with suppress(OSError):
                present[root] = os.stat(root.path).st_ino
        for root, (inode, watch) in list(self._watches.items()):
            if present.get(root) != inode:
                del self._watches[root]
                UNWATCHED.pop(root.path, None)
                if self._observer and watch:
                    with suppress(KeyError, OSError):
                        self._observer.unschedule(watch)
        for root in present.keys() - self._watches.keys():
            self._watches[root] = present[root], self._watch(root.path)
            self._doubt = True

    def take(self) -> tuple[dict[bytes, str], bool]:
        """Return the changed transcripts with their agents, and whether a full scan is due."""
        with self._mutex:
            self.arrived.clear()
            taken = self._changed, self._doubt
            self._changed, self._doubt = {}, False
        return taken

    def dispatch(self, event: events.FileSystemEvent) -> None:
        found = discovery.owner(os.fsencode(event.dest_path or event.src_path), self._roots)
        # Only a full scan can tell that a moved transcript is one that was read already.
        moved = bool(event.dest_path) and (event.is_directory or found is not None)
        with self._mutex:
            if moved or isinstance(event, events.EventsLostEvent):
                self._doubt = True
            elif found:
                self._changed[found[1]] = found[0]
            else:
                return
            self.arrived.set()

    def _watch(self, path: str) -> ObservedWatch | None:
        if self._observer is None:
            return None
        tree = os.path.isdir(path)
        folder = path if tree else os.path.dirname(path)
        try:
            return self._observer.schedule(self, folder, recursive=tree, event_filter=_KINDS)
        except OSError as error:
            UNWATCHED[path] = error.errno or 0
            remedy = _REMEDIES.get(error.errno or 0)
            log.warning("cannot watch, so polling", path=path, error=str(error), remedy=remedy)
            return None
