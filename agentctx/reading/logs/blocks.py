"""A log as a terminal would leave it, in blocks of whole UTF-8 lines of a bounded length."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import BinaryIO

import webencodings

from agentctx.core.errors import AgentctxError
from agentctx.core.text_files import line_end, text_of
from agentctx.reading.binary import SNIFFED, has_only_stray_nuls, is_binary

BLOCK = 1 << 18
CUT = " [...] "  # Stands for the middle of a long line.
_SIDE = 4000  # Bytes kept at each end of a long line.
_LONGEST = 2 * _SIDE + len(CUT)
_ESCAPE = re.compile(
    rb"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]P^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[ -/]*+[0-~])?"
)
# Progress bars that do not use a carriage return go to the first column with an escape.
_FIRST_COLUMN = re.compile(rb"\x1b\[[01]?G")
_CONTROLS = b"\x07\x08\x0e\x0f"


class _Snapshot(io.RawIOBase):
    """The file up to its size when it was opened, since its writer may outrun us."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._left = file, file.seek(0, io.SEEK_END)
        file.seek(0)

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(self._left if size < 0 else min(size, self._left))
        self._left -= len(data)
        return data


def blocks(file: BinaryIO) -> Iterator[bytes]:
    """Yield the log's blocks. Only the last may end without a newline."""
    rest = b""
    for chunk in _text(file):
        lines, newline, rest = _bounded(rest + chunk).rpartition(b"\n")
        if newline:
            yield _clean(lines + newline)
    if rest := _clean(rest + b"\n")[:-1]:
        yield rest


def plain(line: str) -> str:
    """Return the line without its terminal escapes."""
    if "\x1b" not in line:
        return line
    return _ESCAPE.sub(b"", line.encode(errors="surrogatepass")).decode(errors="surrogatepass")


def _text(file: BinaryIO) -> Iterator[bytes]:
    newline, text = _decoded(file)
    if newline != "\r":
        return text
    # A log that opens with a long progress bar starts the same way, so only the rest can tell.
    after = next((chunk.partition(b"\n")[2] for chunk in text if b"\n" in chunk), b"")
    bar = bool(after) or any(text)
    text = _decoded(file)[1]
    return text if bar else (chunk.replace(b"\r", b"\n") for chunk in text)


def _decoded(file: BinaryIO) -> tuple[str, Iterator[bytes]]:
    """Return the line end that the file begins with, and its text without NULs."""
    chunks, start = _chunks(file), b""
    while len(start) < SNIFFED and (chunk := next(chunks, b"")):
        start = _without_leading_nuls(start + chunk)
    if is_binary(start) and not has_only_stray_nuls(text_of(start[:SNIFFED])):
        raise AgentctxError(
            "This is a binary file, not a log. Give a text or gzip file; "
            "unpack or export any other kind first."
        )
    newline = line_end(webencodings.decode(start, "utf-8")[0].rstrip("\0"))
    text, _ = webencodings.iter_decode(chain([start], chunks), "utf-8")
    return newline, (part.replace("\0", "").encode() for part in text)


def _without_leading_nuls(start: bytes) -> bytes:
    """Drop the leading NULs that truncating a log under its writer leaves.

    One stays, so that a file of nothing else does not pass for empty.
    """
    hole = len(start) - len(start.lstrip(b"\0"))
    return start[max(hole - 1, 0) :]


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    packed = file.read(3) == b"\x1f\x8b\x08"
    source = _Snapshot(file)
    read = gzip.GzipFile(fileobj=source).read1 if packed else source.read
    try:
        with suppress(EOFError):  # An archive that is still being written has no end yet.
            while chunk := read(BLOCK):
                yield chunk
    except (gzip.BadGzipFile, zlib.error) as error:
        raise AgentctxError(
            f"This gzip file is damaged ({error}). Save what `gzip -dc` recovers, and give that."
        ) from error


def _bounded(data: bytes) -> bytes:
    """Cut long lines in the middle: the level is at the start, a bar's last state at the end."""
    parts, kept, at = [], 0, 0
    while len(data) - at > _LONGEST:
        newline = data.rfind(b"\n", at, at + _LONGEST + 1)
        if newline < 0:
            newline = found if (found := data.find(b"\n", at)) >= 0 else len(data)
            parts += [data[kept : at + _SIDE], CUT.encode()]
            kept = newline - _SIDE
        at = newline + 1
    return b"".join([*parts, data[kept:]])


def _clean(block: bytes) -> bytes:
    if b"\x1b" in block:
        block = _ESCAPE.sub(b"", _FIRST_COLUMN.sub(b"\r", block))
    if any(control in block for control in _CONTROLS):
        block = block.translate(None, _CONTROLS)
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n")
    if b"\r" in block:
        lines = block.split(b"\n")
        block = b"\n".join([line.rstrip(b"\r").rpartition(b"\r")[2] for line in lines])
    return block
