"""The rate limits that Codex notes beside its token counts, read from its latest rollouts' ends."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from agentctx.core import clock

FILES = 20
TAIL = 1 << 20  # Bytes.


class Limit(NamedTuple):
    name: str
    minutes: int  # 0 if it was not recorded.
    used_percent: float
    at: int
    resets_at: int  # 0 if it was not recorded.


class _Window(msgspec.Struct):
    used_percent: float
    window_minutes: int | None = None
    resets_at: float | str | None = None


class _Limits(msgspec.Struct):
    limit_id: str | None = None
    primary: _Window | None = None
    secondary: _Window | None = None


class _Payload(msgspec.Struct):
    rate_limits: _Limits


class _Line(msgspec.Struct):
    timestamp: str
    payload: _Payload


def latest(modified: dict[bytes, int]) -> list[Limit]:
    """Return the windows in the newest record of each limit, given each rollout's time."""
    plain = [path for path in modified if path.endswith(b".jsonl")]  # Compressed ones are idle.
    plain.sort(key=lambda path: (modified[path], os.path.basename(path)))
    records = [record for path in plain[-FILES:] for record in _records(path)]
    newest = {record[0].name: record for record in sorted(records, key=lambda r: r[0].at)}
    return sorted(limit for record in newest.values() for limit in record)


def _records(path: bytes) -> Iterator[list[Limit]]:
    lines = []
    with suppress(OSError), open(path, "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL))
        lines = [line for line in file if b'"used_percent"' in line]
    for text in lines:
        try:
            line = msgspec.json.decode(text, type=_Line)
        except (ValueError, RecursionError):  # Cut off, or of another kind.
            continue
        limits, at = line.payload.rate_limits, clock.instant(line.timestamp)
        name = limits.limit_id or "codex"
        record = [
            Limit(
                name, each.window_minutes or 0, each.used_percent, at, clock.instant(each.resets_at)
            )
            for each in (limits.primary, limits.secondary)
            if each
        ]
        if record and at:
            yield record
