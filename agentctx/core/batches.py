"""What reading a stretch of one transcript yields. It is stored whole or not at all."""

import os

from msgspec import Struct

from agentctx.core.events import CostRecord, Quota, Request, Thread, Title


class Bookmark(Struct, array_like=True):
    """Where a reading stands, and all that is needed to go on from there."""

    position: int = 0
    seal: int = 0
    state: bytes = b""
    skipped: dict[str, int] = {}


class Task(Struct, array_like=True):
    """A transcript that differs from what the store has of it."""

    agent: str
    raw_path: bytes
    size: int
    mtime_ns: int
    reading: int | None = None  # The earlier reading of this file, perhaps under another name.
    bookmark: Bookmark | None = None  # None asks for all of the file to be read again.
    outdated: Bookmark | None = None  # How far an older version of the parser had read.
    skim: bool = False  # Take only what `usage` needs, and leave the rest for a later reading.

    @property
    def path(self) -> str:
        return os.fsdecode(self.raw_path)


class ThreadRows(Struct, array_like=True):
    thread: Thread
    requests: list[Request]
    events: bytes  # Packed already, so that the writer need not look inside.
    first_at: int
    last_at: int
    whole: bool  # These events stand in for all that this reading had of the thread.
    costs: list[CostRecord] = []
    quotas: list[Quota] = []


class Batch(Struct, array_like=True):
    task: int  # An index into the list of tasks.
    bookmark: Bookmark | None  # None if reading failed: the one before it still holds.
    threads: list[ThreadRows] = []
    restart: bool = False  # The first batch of a new pass over a file that was read before.
    done: bool = True
    progress: int = 0  # Bytes of the file behind us.
    error: str | None = None
    retry: bool = False  # The error may pass without the file changing.
    supersedes: bool = False  # The file still holds all that the older parser read.
    titles: list[Title] = []
