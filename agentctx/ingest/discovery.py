"""Finds the agents' transcripts, and notes the size and time of each."""

import os
import stat
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from agentctx.core.agents import AGENTS
from agentctx.core.caller import Caller
from agentctx.core.memo import Memo
from agentctx.core.settings import Settings
from agentctx.ingest import parsers


class Root(NamedTuple):
    agent: str
    path: str  # A folder, or one database.


class Found(NamedTuple):
    agent: str
    size: int
    mtime_ns: int


class Scan(NamedTuple):
    files: dict[bytes, Found]
    closed: dict[bytes, str]  # What could not be looked at, and why.


def transcript_roots(caller: Caller, settings: Settings) -> list[Root]:
    """Return the places to scan, with missing ones, which an agent may create later."""
    found = [Root(agent, path) for agent in AGENTS for path in parsers.places(agent).roots(caller)]
    at_home = caller._replace(cwd=caller.home)
    for agent, extras in settings.roots.items():
        for extra in map(at_home.absolute, extras):
            inside = list(filter(os.path.exists, parsers.places(agent).within(extra)))
            found += [Root(agent, path) for path in inside or [extra]]
    return sorted(set(found))


# The daemon puts `watched.Watched.scan` here, which has the same result at less cost.
quick_scan: Callable[[list[Root], bool], Scan] | None = None


def scan(places: list[Root], afresh: bool = False) -> Scan:
    """Return the transcripts as they are now. With `afresh`, no file event is relied on.

    The result may be shared with other callers, and must not be changed.
    """
    return quick_scan(places, afresh) if quick_scan else full_scan(places)


def full_scan(places: list[Root]) -> Scan:
    return with_folders(places)[0]


def with_folders(places: list[Root]) -> tuple[Scan, list[bytes]]:
    """Return a full scan, and the folders and links through which a new transcript can appear."""
    result, folders = Scan({}, {}), []

    def visit_and_note(agent: str, folder: bytes, into: Scan) -> Listing:
        listing = visit(agent, folder, into)
        folders.extend([folder, *listing.links])
        return listing

    for agent, path in places:
        if os.path.isdir(raw := os.fsencode(path)):
            walk(agent, raw, result, visit_and_note)
        else:
            folders += [raw, os.path.dirname(raw)]
            add_file(agent, raw, result)
    return result, folders


def add_file(agent: str, path: bytes, into: Scan) -> None:
    """Add one file's size and time, which between them change whenever its content does."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        into.closed[path] = error.strerror or "unreadable"
        return
    if not stat.S_ISREG(status.st_mode):
        return
    size, mtime_ns = status.st_size, status.st_mtime_ns
    if not path.endswith(b".jsonl"):
        for companion in parsers.places(agent).companions(path):
            try:
                status = os.stat(companion)
            except OSError:
                continue
            if status.st_size:
                size, mtime_ns = size + status.st_size, max(mtime_ns, status.st_mtime_ns)
    into.files[path] = Found(agent, size, mtime_ns)


def owner(path: bytes, places: list[Root]) -> tuple[str, bytes] | None:
    """Return the agent and transcript that a change to this path concerns."""
    path = path.removesuffix(b"-wal")
    for agent, root in places:
        raw = os.fsencode(root)
        if path == raw or (path.startswith(raw + b"/") and parsers.places(agent).holds(path)):
            return agent, path
    return None


def walk(
    agent: str, top: bytes, into: Scan, visit: Callable[[str, bytes, Scan], "Listing"]
) -> None:
    """Visit the folder and those below it, following each link that leads somewhere new."""
    folders, followed = [top], [os.path.realpath(top) + b"/"]
    while folders:
        folder = folders.pop()
        try:
            listing = visit(agent, folder, into)
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                into.closed[folder] = error.strerror or "unreadable"
            continue
        folders += listing.folders
        for link in filter(os.path.isdir, listing.links):
            target = os.path.realpath(link) + b"/"
            if not any(target.startswith(f) or f.startswith(target) for f in followed):
                followed.append(target)
                folders.append(link)


def visit(agent: str, folder: bytes, into: Scan) -> "Listing":
    """Add a folder's transcripts to the scan. Only their sizes and times are read anew."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        contents = os.listdir(descriptor), os.fstat(descriptor).st_mtime_ns
        listing = _listings.get((agent, folder), lambda: Listing(agent, folder), contents)
        try:
            into.files.update(listing.logs_now(descriptor))
            rest = listing.others
        except OSError:  # One of them is gone, or closed to us.
            rest = [*listing.others, *listing.logs]
    finally:
        os.close(descriptor)
    for path in rest:
        add_file(agent, path, into)
    return listing


class Listing:
    def __init__(self, agent: str, folder: bytes) -> None:
        self.folders: list[bytes] = []
        self.links: list[bytes] = []
        self.logs: list[bytes] = []  # Plain files of lines, as nearly all transcripts are.
        self.others: list[bytes] = []
        self._agent, self._names = agent, []
        self._last: tuple[list[tuple[int, int]], dict[bytes, Found]] = [], {}
        places = parsers.places(agent)
        for entry in os.scandir(folder):
            if entry.is_dir(follow_symlinks=False):
                if entry.name != b"node_modules" and not places.skips(entry.path):
                    self.folders.append(entry.path)
            elif not places.holds(entry.path):
                if entry.is_symlink():
                    self.links.append(entry.path)
            elif entry.name.endswith(b".jsonl") and entry.is_file(follow_symlinks=False):
                self.logs.append(entry.path)
                self._names.append(entry.name)
            else:
                self.others.append(entry.path)

    def logs_now(self, folder: int) -> dict[bytes, Found]:
        stamps = [_stamp(os.stat(name, dir_fd=folder)) for name in self._names]
        before, found = self._last
        if stamps != before:
            found = {p: Found(self._agent, *s) for p, s in zip(self.logs, stamps, strict=True)}
            self._last = stamps, found
        return found


_listings: Memo[Listing] = Memo(20_000)
_stamp = attrgetter("st_size", "st_mtime_ns")
