"""Copilot CLI's running totals of a session, which it writes at each exit."""

from collections.abc import Iterator
from typing import Any

from agentctx.core.clock import instant
from agentctx.ingest.sources.fields import Record, Stamp, decoded
from agentctx.ingest.sources.stated import Figures, Stated, added, figures, gained, uncached
from agentctx.ingest.sources.whole_file import Source

BASIS = "its totals at each exit"


class _Data(Record, rename="camel"):
    session_id: Any = None
    model_metrics: Any = None
    compaction_tokens_used: Any = None


class _Event(Record):
    type: str = ""
    timestamp: Stamp = None
    data: _Data | None = None


def stated(source: Source) -> Iterator[Stated]:
    """Yield bounds for each process. Its totals may go on from the last one's, or begin anew."""
    thread, began, ended, before, compactions = "", 0, 0, Figures(), list[Figures]()
    for event in source.records(_Event):
        data, at = event.data or _Data(), instant(event.timestamp)
        if event.type in ("session.start", "session.resume"):
            thread, began = thread or str(data.session_id or ""), at
        elif data.compaction_tokens_used:  # The totals leave these out.
            compactions.append(_figures(data.compaction_tokens_used))
        elif event.type == "session.shutdown" and thread and at:
            models = decoded(data.model_metrics).values()
            if now := added(_figures(decoded(each).get("usage")) for each in models):
                least, most = (added([each, *compactions]) for each in (gained(now, before), now))
                yield Stated(thread, least, {}, ended + 1, at, has_subagents=True)
                yield Stated(thread, {}, most, began, at, has_subagents=True)
            ended, before, compactions = at, now, []


def _figures(usage: object) -> Figures:
    cache = {"cache_read": "cacheReadTokens", "cache_write": "cacheWriteTokens"}
    return uncached(figures(usage, input="inputTokens", output="outputTokens", **cache))
