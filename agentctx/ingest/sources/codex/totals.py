"""Codex's running totals of a thread, which it writes after each response."""

from collections.abc import Iterator
from typing import Any

from agentctx.core.clock import instant
from agentctx.ingest.sources.fields import Record, Stamp
from agentctx.ingest.sources.stated import Figures, Stated, added, figures, gained, uncached
from agentctx.ingest.sources.whole_file import Source

BASIS = "its running totals after each response"


class _Info(Record):
    total_token_usage: Any = None
    last_token_usage: Any = None


class _Payload(Record):
    id: Any = None
    info: _Info | None = None
    usage: Any = None
    thread_token_usage: Any = None


class _Line(Record):
    type: str = ""
    timestamp: Stamp = None
    payload: _Payload | None = None


def stated(source: Source) -> Iterator[Stated]:
    """Yield what the totals have gained in this file. A fork's begin at its parent's."""
    thread, total, steps, times = "", Figures(), [], []
    for line in source.records(_Line):
        payload = line.payload or _Payload()
        if line.type == "session_meta" and not thread:
            thread = str(payload.id or "")
        info = payload.info or _Info(payload.thread_token_usage, payload.usage)
        now, last = _figures(info.total_token_usage), _figures(info.last_token_usage)
        if now and now != total:
            step = gained(now, total)
            steps.append(last if last and (step is now or not total) else step)
            total = now
            times.append(instant(line.timestamp))
    if steps and all(times):
        counts = uncached(added(steps))
        yield Stated(thread or source.name[-36:], counts, counts, min(times), max(times))


def _figures(usage: object) -> Figures:
    return figures(
        usage,
        input="input_tokens",
        cache_read="cached_input_tokens",
        cache_write="cache_write_input_tokens",
        output="output_tokens",
        tokens="total_tokens",
    )
