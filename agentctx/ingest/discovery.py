"""Where each agent keeps its transcripts, and which of the files there are ones."""

import glob
import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from agentctx.core.caller import Caller
from agentctx.core.memo import Memo
from agentctx.core.settings import Settings

# Claude's desktop app gives each task a folder here, with a `.claude` beside the user's files.
_TASKS = b"/local-agent-mode-sessions/"
_BESIDE_TASK = re.compile(_TASKS + rb".*/local_[^/]+/(?!\.claude(/projects(/|$)|$))", re.S)


class Layout(NamedTuple):
    parts: list[str]  # Of the agent's home folder.
    holds: Callable[[bytes], bool]  # Whether a path below them is a transcript.


def _is_log(path: bytes) -> bool:
    logs = path.endswith((b".jsonl", b".jsonl.record", b".jsonl.zst"))
    if logs and _TASKS in path:
        return b"/.claude/projects/" in path.partition(_TASKS)[2]
    return logs and not path.endswith((b"/journal.jsonl", b"/history.jsonl"))


def _matching(pattern: bytes) -> Callable[[bytes], bool]:
    return lambda path: bool(re.search(pattern, path, re.S))


_LAYOUTS = {
    "claude": Layout(["projects"], _is_log),
    "codex": Layout(["sessions", "archived_sessions"], _is_log),
    "cursor": Layout(["projects"], _matching(rb"/agent-transcripts/.*\.jsonl$|/state\.vscdb$")),
    "gemini": Layout(["tmp"], _matching(rb"/chats/.*\.jsonl?$")),
    "opencode": Layout(["storage/session"], _matching(rb"/session/[^/]+/ses[^/]*\.json$|\.db$")),
}
# Large folders beside the transcripts that never hold any.
_BARREN = {b"tool-results", b"tool-outputs", b"node_modules", b"mcps", b"snapshot"}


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


def roots(caller: Caller, settings: Settings) -> list[Root]:
    """Those that do not exist are included: they may yet."""
    config, data = caller.location("XDG_CONFIG_HOME"), caller.location("XDG_DATA_HOME")
    homes = {
        "claude": _claude_homes(caller) or [f"{caller.home}/.claude", f"{config}/claude"],
        "codex": [caller.location("CODEX_HOME")],
        "cursor": [caller.location("CURSOR_DATA_DIR")],
        "gemini": [f"{caller.location('GEMINI_CLI_HOME')}/.gemini"],
        "opencode": [f"{data}/opencode"],
    }
    if os.path.isdir(xcode := f"{caller.home}/Library/Developer/Xcode/CodingAssistant"):
        homes["claude"].append(f"{xcode}/ClaudeAgentConfig")
        homes["codex"].append(f"{xcode}/codex")
    found = [
        Root(agent, f"{home}/{part}")
        for agent, folders in homes.items()
        for home in folders
        for part in _LAYOUTS[agent].parts
    ]
    mac = f"{caller.home}/Library/Application Support"
    for folder in [config, mac] if os.path.isdir(mac) else [config]:
        found.append(Root("cursor", f"{folder}/Cursor/User/globalStorage/state.vscdb"))
        if os.path.isdir(f"{folder}/Claude"):
            found.append(Root("claude", f"{folder}/Claude/local-agent-mode-sessions"))
    # OpenCode resolves a relative name against its data folder.
    database = caller.env.get("OPENCODE_DB") or "opencode.db"
    found.append(Root("opencode", os.path.join(data, "opencode", database)))
    found += [Root("opencode", path) for path in _channels(f"{data}/opencode")]

    at_home = caller._replace(cwd=caller.home)
    for agent, extras in settings.roots.items():
        for extra in map(at_home.absolute, extras):
            parts = [*_LAYOUTS[agent].parts, "opencode.db", "globalStorage/state.vscdb"]
            inside = [path for part in parts if os.path.exists(path := f"{extra}/{part}")]
            if agent == "opencode":
                inside += _channels(extra)
            found += [Root(agent, path) for path in inside or [extra]]
    return sorted(set(found))


def _channels(folder: str) -> list[str]:
    """Return the databases of OpenCode's other release channels."""
    return [f"{folder}/{name}" for name in glob.glob("opencode-*.db", root_dir=folder)]


def _claude_homes(caller: Caller) -> list[str]:
    """Other counters take several folders here, with commas between, and users rely on it."""
    home = caller.location("CLAUDE_CONFIG_DIR")
    if "," not in home or os.path.isdir(home):
        return [home] if home else []
    names = caller.env["CLAUDE_CONFIG_DIR"].split(",")
    return [caller.absolute(name.strip()) for name in names if name.strip()]


def scan(places: list[Root]) -> Scan:
    result = Scan({}, {})
    for agent, path in places:
        raw = os.fsencode(path)
        if os.path.isdir(raw):
            _walk(agent, raw, result)
        else:
            look(agent, raw, result)
    return result


def look(agent: str, path: bytes, into: Scan) -> None:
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
        for companion in _companions(agent, path):
            try:
                status = os.stat(companion)
            except OSError:
                continue
            if status.st_size:
                size, mtime_ns = size + status.st_size, max(mtime_ns, status.st_mtime_ns)
    into.files[path] = Found(agent, size, mtime_ns)


def owner(path: bytes, places: list[Root]) -> tuple[str, bytes] | None:
    """The agent and transcript that a change to this path concerns."""
    path = path.removesuffix(b"-wal")
    for agent, root in places:
        raw = os.fsencode(root)
        if path == raw or (path.startswith(raw + b"/") and _LAYOUTS[agent].holds(path)):
            return agent, path
    return None


def _companions(agent: str, path: bytes) -> list[bytes]:
    """Files that can change while the transcript itself does not."""
    if agent == "opencode" and path.endswith(b".json"):
        storage, _, name = path.rpartition(b"/session/")
        messages = storage + b"/message/" + os.path.basename(name).removesuffix(b".json")
        with suppress(OSError, ValueError):  # Messages are rewritten in place until they finish.
            last = max(os.listdir(messages))
            parts = storage + b"/part/" + last.removesuffix(b".json")
            return [messages, messages + b"/" + last, parts]
        return []
    return [path + b"-wal"] if agent in ("opencode", "cursor") else []


def _walk(agent: str, top: bytes, into: Scan) -> None:
    folders, followed = [top], [os.path.realpath(top) + b"/"]
    while folders:
        folder = folders.pop()
        try:
            listing = _visit(agent, folder, into)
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


def _visit(agent: str, folder: bytes, into: Scan) -> "_Listing":
    """Every query lists every folder and asks for every file's size. The rest is remembered."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        contents = os.listdir(descriptor), os.fstat(descriptor).st_mtime_ns
        listing = _listings.get((agent, folder), lambda: _Listing(agent, folder), contents)
        try:
            into.files.update(listing.logs_now(descriptor))
            rest = listing.others
        except OSError:  # One of them is gone, or closed to us.
            rest = [*listing.others, *listing.logs]
    finally:
        os.close(descriptor)
    for path in rest:
        look(agent, path, into)
    return listing


class _Listing:
    def __init__(self, agent: str, folder: bytes) -> None:
        self.folders: list[bytes] = []
        self.links: list[bytes] = []
        self.logs: list[bytes] = []  # Plain files of lines, as nearly all transcripts are.
        self.others: list[bytes] = []
        self._agent, self._names = agent, []
        self._last: tuple[list[tuple[int, int]], dict[bytes, Found]] = [], {}
        holds = _LAYOUTS[agent].holds
        for entry in os.scandir(folder):
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _BARREN and not _BESIDE_TASK.search(entry.path):
                    self.folders.append(entry.path)
            elif not holds(entry.path):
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


_listings: Memo[_Listing] = Memo(20_000)
_stamp = attrgetter("st_size", "st_mtime_ns")
