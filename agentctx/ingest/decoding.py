"""Decodes JSON into typed records, saving all that can be saved of a flawed one."""

import json
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

BAD_LINE = "bad line"
ODD_FIELD = "field of an unexpected type"
_ERRORS = (ValueError, RecursionError)
_RECORD_START = re.compile(rb'\{"(?:parentUuid|type|timestamp|id)":')
_STEP = re.compile(r"\.([^.\[`]+)|\[(\d+)\]")


_decoders: dict[type, Any] = {}


def _decoder(kind: type[T]) -> "msgspec.json.Decoder[T]":
    if kind not in _decoders:
        _decoders[kind] = msgspec.json.Decoder(kind, strict=False)
    return _decoders[kind]  # type: ignore[no-any-return]


def lines(data: bytes | memoryview, kind: type[T], skipped: Counter[str]) -> list[T]:
    try:
        return _decoder(kind).decode_lines(data)
    except _ERRORS:
        pass
    records: list[T] = []
    for line in bytes(data).split(b"\n"):
        try:
            records += _decoder(kind).decode_lines(line)
        except _ERRORS:
            if (record := one(line, kind, skipped)) is not None:
                records.append(record)
            else:
                records += _after_tear(line, kind)
    return records


def one(data: object, kind: type[T], skipped: Counter[str]) -> T | None:
    """Return the record in a JSON text, or None if there is none. A database's can be NULL."""
    if not isinstance(data, bytes | str):
        return None
    try:
        return _decoder(kind).decode(data)
    except _ERRORS:
        pass
    if not (text := _text(data)):
        return None
    try:
        return _salvage(
            json.loads(text, strict=False, parse_constant=lambda _: None), kind, skipped
        )
    except (*_ERRORS, LookupError, TypeError):
        skipped[BAD_LINE] += 1
        return None


def _after_tear(line: bytes, kind: type[T]) -> list[T]:
    """Return the record that an agent appended to the half line that its crash had left."""
    for start in record_starts(line):
        with suppress(*_ERRORS):
            record = _decoder(kind).decode(memoryview(line)[start:])
            return [record] if getattr(record, "timestamp", None) else []
    return []


def record_starts(line: bytes) -> list[int]:
    """Return the places within a line at which another record may begin."""
    return [found.start() for found in islice(_RECORD_START.finditer(line, 1), 200)]


def is_complete(data: bytes) -> bool:
    """Return whether a last line without a newline is a whole record, not a growing one."""
    if not data.rstrip().endswith(b"}"):
        return False
    try:
        json.loads(_text(data), strict=False)
    except _ERRORS:
        return False
    return True


def _text(data: bytes | str) -> str:
    """Return the text without the NULs that a crash leaves, and editors' byte order marks."""
    text = data if isinstance(data, str) else data.decode(errors="replace")
    return text.strip("\ufeff\0 \t\r\n\x1a")


def _salvage(value: Any, kind: type[T], skipped: Counter[str]) -> T:
    """Replace lone surrogates, and leave out fields whose type is not the expected one."""
    for dropped in range(20):
        clean = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        try:
            record: T = _decoder(kind).decode(clean)
        except msgspec.ValidationError as error:
            *parents, last = [
                name or int(index) for name, index in _STEP.findall(str(error).partition("`$")[2])
            ]
            holder = value
            for step in parents:
                holder = holder[step]
            if holder.pop(last) is not None and not dropped:
                skipped[ODD_FIELD] += 1
        else:
            return record
    raise ValueError("too many odd fields")
