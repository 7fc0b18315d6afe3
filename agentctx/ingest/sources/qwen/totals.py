"""Qwen Code's running totals of a session, which it adds to one file of its own at each exit."""

import os
from collections.abc import Iterator
from typing import Any

from agentctx.core.clock import instant
from agentctx.core.memo import Memo
from agentctx.ingest.sources.fields import Record, Stamp, decoded
from agentctx.ingest.sources.stated import Stated, added, figures, surely_logged, uncached
from agentctx.ingest.sources.whole_file import Source

BASIS = "its totals at each exit"


class _Exit(Record, rename="camel"):
    session_id: str = ""
    start_time: Stamp = None
    timestamp: Stamp = None
    models: dict[str, Any] = {}


class _Payload(Record, rename="camel"):
    ui_event: Any = None


class _Line(Record, rename="camel"):
    timestamp: Stamp = None
    system_payload: _Payload | None = None


_exits: Memo[dict[str, list[_Exit]]] = Memo(1)


def file_of(chat: str) -> str:
    """Return the file with the totals of a chat."""
    return os.path.normpath(f"{chat.rpartition('/chats/')[0]}/../../usage_record.jsonl")


def stated(source: Source) -> Iterator[Stated]:
    """Yield bounds for each process. Its totals begin with what the chat had by then."""
    if not os.path.isfile(path := file_of(source.path)):
        return
    version = os.path.getsize(path), os.path.getmtime(path)
    exits = _exits.get(path, lambda: _by_session(source.other(path)), version).get(source.name, [])
    logged = [
        instant(line.timestamp)
        for line in (source.records(_Line) if exits else ())
        if line.system_payload and "model" in decoded(line.system_payload.ui_event)
    ]
    for each in exits:
        fields = {"input": "inputTokens", "cache_read": "cachedTokens", "tokens": "totalTokens"}
        counts = added(figures(usage, **fields, calls="requests") for usage in each.models.values())
        calls, at = counts.pop("calls", 0), instant(each.timestamp)
        if "input" in counts and "tokens" in counts and at:
            counts = uncached(counts | {"output": counts["tokens"] - counts["input"]})
            # Its own requests, as for suggestions, are in no chat.
            is_whole = calls <= sum(time <= at for time in logged)
            least = counts if is_whole else surely_logged(counts)
            yield Stated(source.name, least, {}, 0, at, has_subagents=True)
            yield Stated(source.name, {}, counts, instant(each.start_time), at, has_subagents=True)


def _by_session(source: Source) -> dict[str, list[_Exit]]:
    found: dict[str, list[_Exit]] = {}
    for each in source.records(_Exit):
        found.setdefault(each.session_id, []).append(each)
    return found
