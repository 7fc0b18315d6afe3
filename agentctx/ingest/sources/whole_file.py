"""A transcript that is read whole, and whose name says nothing about what it holds."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from msgspec import Struct

from agentctx.core.errors import AgentctxError
from agentctx.ingest import decoding
from agentctx.ingest.log import Log
from agentctx.ingest.sources import fields
from agentctx.ingest.sources.parser import Parse
from agentctx.ingest.transcript import TOO_LONG, Transcript

S = TypeVar("S", bound=Struct)
T = TypeVar("T")

SAMPLE = 200  # Records. A file can open with much bookkeeping.
SQLITE = b"SQLite format 3\0"
ZSTD = b"\x28\xb5\x2f\xfd"


class TooLarge(AgentctxError):
    """More was read of a transcript than the caller allowed."""


class Source:
    def __init__(self, path: str, session: str, resources: ExitStack, limit: float) -> None:
        """Open the transcript. `limit` is in bytes of lines, once they are unpacked."""
        self.path, self.session, self._resources, self._limit = path, session, resources, limit
        with open(path, "rb") as file:
            self._magic = file.read(len(SQLITE))
        self.transcript = self._open()
        self.name = os.path.basename(path).partition(".")[0].encode(errors="replace").decode()

    @property
    def skipped(self) -> int:
        counts = self.transcript.skipped
        return counts[decoding.BAD_LINE] + counts[TOO_LONG] + bool(self.transcript.damage)

    @cached_property
    def db(self) -> sqlite3.Connection:
        return self.transcript.database()

    @cached_property
    def tables(self) -> set[str]:
        if self._magic != SQLITE:
            return set()
        return {name for (name,) in self.db.execute("SELECT name FROM sqlite_master")}

    @cached_property
    def document(self) -> dict[str, Any]:
        """Return the file's one JSON object; empty if it is anything else."""
        if self._magic.startswith((SQLITE, ZSTD)):
            return {}
        with open(self.path, "rb") as file:
            first, second = file.readline(1 << 20), file.readline(1 << 20)
        if second.strip() and decoding.is_complete(first):
            return {}
        return self._open().document(dict) or {}

    @cached_property
    def sample(self) -> list[dict[str, Any]]:
        """Return the first records, to tell the agent by."""
        if self._magic == SQLITE:
            return []
        if self.document:
            return [self.document]
        return list(islice(self._all(self._open(), dict), SAMPLE))

    def records(self, kind: type[T]) -> Iterator[T]:
        return self._all(self.transcript, kind)

    def choose(self, ids: list[str], children: set[str]) -> str:
        """Return the session asked for, or else the last in `ids` that is no subagent's."""
        if not ids:
            raise AgentctxError(f"{self.path} holds no sessions. Name another transcript.")
        latest = next((id for id in reversed(ids) if id not in children), ids[-1])
        wanted = self.session or latest
        for id in [wanted] if wanted in ids else ids:
            if id.lower() == wanted.lower():
                return id
        raise AgentctxError(
            f"{self.path} has no session {wanted!r}. Name one of its own, such as {latest!r}."
        )

    def ingested(self, parse: Parse, state: type[S]) -> S:
        """Return the parser's state after a first batch, which has the session's folder."""
        return fields.restore(parse(self._open(), b"", Log()), state)

    def other(self, path: str) -> "Source":
        return Source(path, "", self._resources, self._limit)

    def _all(self, transcript: Transcript, kind: type[T]) -> Iterator[T]:
        more = True
        while more:
            yield from transcript.records(kind)
            if transcript.position > self._limit:
                raise TooLarge(f"{self.path} holds more than {self._limit:,} bytes")
            more = transcript.more

    def _open(self) -> Transcript:
        packed = self._magic.startswith(ZSTD)
        if packed == self.path.endswith(".zst"):
            return Transcript(self.path, 0, self._resources)
        # A transcript is unpacked according to its name, which a copy need not have kept.
        folder = self._resources.enter_context(TemporaryDirectory())
        link = os.path.join(folder, "link.zst" if packed else "link")
        os.symlink(self.path, link)
        return Transcript(link, 0, self._resources)
