"""All file access behind the parsers: appended lines, whole documents and SQLite databases."""

import codecs
import io
import os
import sqlite3
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from agentctx.core.batches import Bookmark
from agentctx.ingest import decoding
from agentctx.ingest.unknown_records import UnknownRecords

T = TypeVar("T")

CHUNK = 120 << 10  # Below the size at which malloc maps, and so faults in, fresh pages.
BATCH = 16 << 20
LONGEST_LINE = 128 << 20
SEAL = 512  # How many bytes at each end of what was read must still be the same.
TOO_LONG = "line over 128 MB"


class Transcript:
    """An open transcript, and how far it has been read."""

    def __init__(self, path: str, modified_at: int, resources: ExitStack) -> None:
        self.path = path
        self.modified_at = modified_at
        self.position = 0
        self.skipped: Counter[str] = Counter()
        self.more = False  # The last call of `records` stopped before the end.
        self.damage: str | None = None
        self._resources = resources
        self._file: io.FileIO | None = None
        self._stream: io.FileIO | io.BufferedIOBase | None = None
        self._head = self._tail = b""
        self._runs = self._whole_lines()
        self._unknown = UnknownRecords(b"")

    @property
    def seal(self) -> int:
        return zlib.crc32(self._tail, zlib.crc32(self._head))

    @property
    def progress(self) -> int:
        return self._file.tell() if self._file else 0

    def resume(self, mark: Bookmark) -> bool:
        """Go on from a bookmark, if the file still begins with what was read up to it."""
        if mark.position:
            stream = self._open()
            self._head = self._read(min(SEAL, mark.position))
            gap = max(0, mark.position - SEAL - len(self._head))
            if stream is self._file:
                stream.seek(gap, os.SEEK_CUR)
            else:
                while gap and (passed := self._read(min(gap, CHUNK))):
                    gap -= len(passed)
            rest = self._read(min(SEAL, mark.position - len(self._head)))
            self._tail = (self._head + rest)[-SEAL:]
            if self.seal != mark.seal:
                self._stream, self.damage, self._head, self._tail = None, None, b"", b""
                return False
            self.position = mark.position
            self.skipped.update(mark.skipped)
        return True

    def records(self, kind: type[T]) -> Iterator[T]:
        """Return the next batch of whole lines, decoded."""
        return chain.from_iterable(self._chunks(kind))

    def lines(self) -> Iterator[bytes]:
        """Yield all the whole lines as they are."""
        for data in self._runs:
            yield from filter(None, bytes(data).split(b"\n"))

    def _chunks(self, kind: type[T]) -> Iterator[list[T]]:
        limit = self.position + BATCH
        self.more = False
        for data in self._runs:
            self._advance(data)
            self._unknown = UnknownRecords(data)
            yield decoding.lines(data, kind, self.skipped)
            if self.position >= limit:
                self.more = True
                return

    def skip_unknown(self, kind: str) -> None:
        """Count the record that was just returned as one of a type that we do not know."""
        self.skipped[self._unknown.reason(kind)] += 1

    def document(self, kind: type[T], path: str | None = None) -> T | None:
        """Return the one JSON value in this file, or in one beside it."""
        with open(path or self.path, "rb") as file:
            if os.fstat(file.fileno()).st_size > LONGEST_LINE:
                self.skipped[TOO_LONG] += 1
                return None
            data = file.read()
        self._unknown = UnknownRecords(b"")
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return decoding.one(data.decode("utf-16", "replace"), kind, self.skipped)
        return decoding.one(data, kind, self.skipped)

    def note(self, path: str) -> str:
        """Return the text of a small file beside the transcript; empty if there is none."""
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                return file.read(CHUNK).strip()
        except (OSError, ValueError):  # A name from a transcript may hold a NUL.
            return ""

    def listing(self, folder: str) -> list[str]:
        try:
            return sorted(os.path.join(folder, name) for name in os.listdir(folder))
        except OSError:
            return []

    def database(self, path: str | None = None) -> sqlite3.Connection:
        """Read-only. Without a write-ahead log, SQLite is told not to create one beside it."""
        path = path or self.path
        with open(path, "rb") as file:
            logged = file.read(20)[18:] == b"\2\2"
        closed = logged and not os.path.exists(f"{path}-wal")
        uri = f"{Path(path).as_uri()}?mode=ro&immutable={int(closed)}"
        db = self._resources.enter_context(closing(sqlite3.connect(uri, uri=True, timeout=2)))
        db.text_factory = lambda data: data.decode(errors="replace")
        return db

    def _open(self) -> io.FileIO | io.BufferedIOBase:
        if self._stream is None:
            self._file = self._resources.enter_context(io.FileIO(self.path))
            self._stream = _unpacked(self._file, self.path)
        return self._stream

    def _read(self, size: int) -> bytes:
        stream = self._open()
        if isinstance(stream, io.FileIO):
            return stream.read(size)
        data = b""
        try:
            # `read` would drop the text that it had unpacked before it came to the damage.
            while not self.damage and (piece := stream.read1(size - len(data))):
                data += piece
        except (zstd().ZstdError, EOFError, UnicodeError) as error:
            self.damage = str(error)
        return data

    def _whole_lines(self) -> Iterator[bytes | memoryview]:
        """Yield runs of whole lines. Only a line that straddles two reads is copied."""
        parts: list[bytes] = []
        size = 0
        while chunk := self._read(CHUNK):
            start = chunk.find(b"\n") + 1
            parts.append(chunk[:start] if start else chunk)
            was_short, size = size <= LONGEST_LINE, size + len(parts[-1])
            if size > LONGEST_LINE:
                self.skipped[TOO_LONG] += was_short
                while parts:
                    self._advance(parts.pop(0))
            if start:
                end = chunk.rfind(b"\n") + 1
                line, parts, size = b"".join(parts), [chunk[end:]], len(chunk) - end
                yield line
                yield memoryview(chunk)[start:end]
        # JSON has no bare carriage returns within a value, so they can only be line ends.
        ended, newline, last = b"".join(parts).replace(b"}\r{", b"}\n{").rpartition(b"\n")
        yield ended + newline
        if decoding.is_complete(last):
            yield last

    def _advance(self, data: bytes | memoryview) -> None:
        if len(self._head) < SEAL:
            self._head += data[: SEAL - len(self._head)]
        self._tail = (self._tail + data[-SEAL:])[-SEAL:]
        self.position += len(data)


class _FromUtf16(io.BufferedIOBase):
    """A transcript that went through a Windows editor or a PowerShell redirection."""

    def __init__(self, file: BinaryIO) -> None:
        self._text = codecs.getreader("utf-16")(file, "replace")
        self._ready = b""

    def read1(self, size: int = -1) -> bytes:
        if len(self._ready) < size:
            self._ready += self._text.read(size, size).encode()
        data, self._ready = self._ready[:size], self._ready[size:]
        return data


def zstd() -> Any:
    """Return the standard library's module or its backport. Few transcripts need it loaded."""
    return import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


def _unpacked(file: io.FileIO, path: str) -> io.FileIO | io.BufferedIOBase:
    if path.endswith(".zst"):
        return cast(io.BufferedIOBase, zstd().ZstdFile(file))
    is_utf16 = os.pread(file.fileno(), 2, 0) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return _FromUtf16(file) if is_utf16 else file
