"""What the guard remembers of each session from one hook to the next. It holds no conversation."""

import json
import os
import re
import zlib
from contextlib import suppress

from agentctx.client import address
from agentctx.core.light_tuple import NamedTuple

KEPT = 14 * 86_400_000  # Milliseconds.
JUST_NOW = 30_000
_PLAIN_ID = re.compile(r"[\w-]{1,100}", re.ASCII)


class Note(NamedTuple):
    process: str = ""  # The agent's.
    folder: int = 0
    seen_at: int = 0
    ended_at: int = 0
    cleared: bool = False  # That is how it ended.
    handed_on: bool = False
    offset: int = 0  # The size of the transcript at the last prompt.
    told_of: int = 0  # When the guard last spoke: the time of the request before,
    told_context: int = 0  # and that request's context.
    awaits: str = ""  # The session whose handoff goes with the next prompt.
    unreported: str = ""  # Why a subagent was ended, until the user and its parent are told.


class Notes:
    """One agent's notes, by session. Their place follows from HOME alone, as the socket's does."""

    def __init__(self, home: str, agent: str) -> None:
        self._folder = f"{os.path.dirname(address.run_folder(home))}/guard/{agent}"

    def load(self, session: str) -> Note:
        """Return the session's note. One that is missing or damaged counts as empty."""
        with suppress(OSError, ValueError, TypeError), open(self.path(session), "rb") as file:
            note = Note(**json.load(file))
            if list(map(type, note)) == list(map(type, Note())):
                return note
        return Note()

    def save(self, session: str, note: Note) -> bool:
        """Write the session's note, and return whether that worked."""
        draft = f"{self.path(session)}.{os.getpid()}"
        try:
            os.makedirs(self._folder, 0o700, exist_ok=True)
            with open(draft, "w") as file:
                json.dump(note._asdict(), file)
            os.replace(draft, self.path(session))
        except OSError:
            return False
        return True

    def all(self) -> dict[str, Note]:
        """Return every session's note, the latest last."""
        names = os.listdir(self._folder) if os.path.isdir(self._folder) else []
        found = ((name, self.load(name)) for name in names if is_plain_id(name))
        return dict(sorted(found, key=lambda each: each[1].seen_at))

    def prune(self, now: int) -> None:
        with suppress(OSError), os.scandir(self._folder) as entries:
            for entry in entries:
                if entry.stat().st_mtime * 1000 < now - KEPT:
                    os.unlink(entry)

    def path(self, session: str) -> str:
        return f"{self._folder}/{session}"


def is_plain_id(session: str) -> bool:
    """Return whether a session's id can be a file's name."""
    return bool(_PLAIN_ID.fullmatch(session))


def folder_mark(folder: str) -> int:
    """Return a number that tells folders apart without naming them."""
    return zlib.crc32(folder.encode(errors="replace"))


def cleared_in_terminal(new: Note, others: dict[str, Note]) -> list[str]:
    """Return the session that the new one replaces, where each terminal has a process of its own.

    A wrapper around hooks hides the process, but the old session has just reported its end.
    """

    def evidence(session: str) -> tuple[bool, bool, int]:
        note = others[session]
        is_ours = note.process == new.process
        just_ended = note.cleared and not note.handed_on and new.seen_at - note.ended_at < JUST_NOW
        return just_ended and (is_ours or note.folder == new.folder), is_ours, note.seen_at

    best = max(others, key=evidence, default="")
    return [best] if best and any(evidence(best)[:2]) else []


def cleared_in_server(new: Note, others: dict[str, Note], cleared_at: int) -> list[str]:
    """Return the sessions that the new one may replace, where one process serves all terminals.

    Such an agent reports the old session's end a minute late, so it may still look open.
    """
    possible = [
        session
        for session, note in others.items()
        if (note.process, note.folder) == (new.process, new.folder)
        and not note.handed_on
        and note.seen_at <= cleared_at <= (note.ended_at or cleared_at)
    ]
    return [session for session in possible if others[session].ended_at] or possible
