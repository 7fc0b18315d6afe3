"""Reads the records of a damaged SQLite file page by page, where SQLite would stop at a bad one.

The layout is that of https://www.sqlite.org/fileformat2.html. A record does not name its table.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from mmap import mmap
from typing import Any

PAGE = 4096  # SQLite's default, which is taken where the header is lost.
_TABLE_LEAF, _INDEX_LEAF, _INDEX_BRANCH = 13, 10, 2
_INTEGER_SIZES = (0, 1, 2, 3, 4, 6, 8)

Record = tuple[int | None, list[Any]]  # The row id, if its table has them, and the values.


class Pages:
    def __init__(self, data: bytes | mmap, log: bytes) -> None:
        """Take the file and its write-ahead log, whose committed pages are the newer ones."""
        self._data = data
        stated = int.from_bytes(data[16:18])
        self._size = stated if stated in (512, 1024, 2048, 8192, 16384, 32768) else PAGE
        self._logged = _committed(log, self._size)

    def records(self) -> Iterator[Record]:
        """Yield every record that can be read, but none from a page that had been freed."""
        numbers = {*range(2, -(-len(self._data) // self._size) + 1), *self._logged}
        for number in sorted(numbers - self._free()):
            page = self._page(number)
            if page[0] not in (_TABLE_LEAF, _INDEX_LEAF, _INDEX_BRANCH):
                continue
            first = 12 if page[0] == _INDEX_BRANCH else 8
            for index in range(min(int.from_bytes(page[3:5]), self._size // 4)):
                start = int.from_bytes(page[first + 2 * index :][:2])
                with suppress(ValueError, IndexError, struct.error):
                    yield self._cell(page, start + (4 if page[0] == _INDEX_BRANCH else 0))

    def _page(self, number: int) -> bytes:
        start = (number - 1) * self._size
        return self._logged.get(number) or self._data[start : start + self._size]

    def _free(self) -> set[int]:
        free: set[int] = set()
        trunk = int.from_bytes(self._page(1)[32:36])
        with suppress(struct.error):
            while trunk and trunk not in free:
                page = self._page(trunk)
                following, count = struct.unpack_from(">II", page)
                free |= {trunk, *struct.unpack_from(f">{count}I", page, 8)}
                trunk = following
        return free

    def _cell(self, page: bytes, at: int) -> Record:
        size, at = _varint(page, at)
        row, at = _varint(page, at) if page[0] == _TABLE_LEAF else (None, at)
        most = self._size - 35 if row is not None else (self._size - 12) * 64 // 255 - 23
        least = (self._size - 12) * 32 // 255 - 23
        local = size if size <= most else least + (size - least) % (self._size - 4)
        local = local if local <= most else least
        payload, following = bytearray(page[at : at + local]), page[at + local :][:4]
        while len(payload) < size <= len(self._data) + self._size * len(self._logged):
            overflow = self._page(int.from_bytes(following)) if any(following) else b""
            if len(overflow) < self._size:
                break
            payload += overflow[4:]
            following = overflow[:4]
        if len(payload) < size:
            raise ValueError("the record is cut short")
        return row, _values(bytes(payload[:size]))


def _committed(log: bytes, size: int) -> dict[int, bytes]:
    pages: dict[int, bytes] = {}
    pending: dict[int, bytes] = {}
    for start in range(32, len(log) - size - 23, size + 24):
        if log[start + 8 : start + 16] != log[16:24]:  # A frame from before the log was restarted.
            break
        number, ends_transaction = struct.unpack_from(">II", log, start)
        pending[number] = log[start + 24 : start + 24 + size]
        if ends_transaction:
            pages, pending = pages | pending, {}
    return pages


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index in range(at, at + 8):
        value = value << 7 | data[index] & 127
        if data[index] < 128:
            return value, index + 1
    return value << 8 | data[at + 8], at + 9


def _values(payload: bytes) -> list[Any]:
    end, at = _varint(payload, 0)
    values: list[Any] = []
    start = end
    while at < end:
        kind, at = _varint(payload, at)
        size = _INTEGER_SIZES[kind] if kind < 7 else 8 if kind == 7 else max(0, (kind - 12) // 2)
        raw, start = payload[start : start + size], start + size
        if kind >= 12:
            values.append(raw.decode() if kind % 2 else raw)
        elif kind >= 8:
            values.append(kind - 8)
        elif kind == 7:
            values += struct.unpack(">d", raw)
        else:
            values.append(int.from_bytes(raw, signed=True) if kind else None)
    if start != len(payload):
        raise ValueError("the values do not fill the record")
    return values
