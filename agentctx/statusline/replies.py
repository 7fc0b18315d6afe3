"""Finds the ordinary replies that Claude Code has appended to a transcript.

An ordinary one is new, has Anthropic's own id, and is one pass at list prices. All others are left
to `ingest/sources/claude`, and a test holds the two to the same figures.
"""

import json
import os
import time
import zlib
from collections.abc import Iterator

from agentctx.core.fingerprints import fingerprint
from agentctx.core.light_tuple import NamedTuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST = 4 << 20  # Bytes of one transcript.
SEAL = 512  # As in `ingest/transcript.py`.


class Reply(NamedTuple):
    session: str = ""
    model: str = ""
    # In the order of `Rates`: uncached, read from the cache, written for five minutes, for an hour.
    sent: tuple[int, ...] = (0, 0, 0, 0)
    output: int = 0


class Unusual(Exception):
    """Only the store can tell what the change means."""


def appended(path: bytes, position: int, seal: int) -> bytes:
    """Return the whole lines after that position, if what is before them is the same."""
    with open(path, "rb") as file:
        size = min(SEAL, position)
        head, tail = (os.pread(file.fileno(), size, start) for start in (0, position - size))
        file.seek(position)
        data = file.read(MOST)
    is_same = zlib.crc32(tail, zlib.crc32(head)) == seal and tail.endswith(b"\n")
    if not is_same or len(data) == MOST or (data and not data.endswith(b"\n")):
        raise Unusual
    return data


def within(data: bytes, since: float, until: float) -> Iterator[tuple[int, Reply]]:
    """Yield the key and the usage on each line that has any. It must be of that period."""
    first, last = (time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(at)) for at in (since, until))
    for text in data.split(b"\n"):
        try:
            if b'"usage"' in text and (line := json.loads(text))["type"] != "user":
                stamp = line["timestamp"]
                if not (first <= stamp < last and stamp.endswith(("Z", "+00:00"))):
                    raise Unusual  # A copy keeps the time of its original.
                yield _reply(line)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise Unusual from error


def _reply(line: "dict[str, Any]") -> tuple[int, Reply]:
    message = line["message"]
    id, usage = message["id"], message["usage"]
    split = usage.get("cache_creation") or {}
    fresh, read, write, output = (
        _count(usage, f"{name}_tokens")
        for name in ("input", "cache_read_input", "cache_creation_input", "output")
    )
    hour, brief = (_count(split, f"ephemeral_{span}_input_tokens") for span in ("1h", "5m"))
    is_ordinary = (
        line["type"] == "assistant"
        and id.startswith("msg_")
        and len(id) >= 24
        and line["sessionId"]
        and fresh + read + write > 0
        and hour + brief <= write
        and {usage.get("speed"), usage.get("service_tier")} <= {None, "", "standard"}
        and usage.get("inference_geo") in (None, "", "global", "not_available")
        and not (usage.get("server_tool_use") or {}).get("web_search_requests")
        and [each["type"] for each in usage.get("iterations") or ()] in ([], ["message"])
    )
    if not is_ordinary:
        raise Unusual
    sent = fresh, read, write - hour, hour
    return fingerprint(id), Reply(line["sessionId"], message["model"], sent, output)


def _count(usage: "dict[str, Any]", name: str) -> int:
    count = usage.get(name) or 0
    if type(count) is not int or not 0 <= count <= 10**8:
        raise Unusual
    return count
