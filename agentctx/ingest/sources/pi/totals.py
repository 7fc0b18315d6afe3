"""pi keeps no running total, but it does add up the classes of each response."""

from collections.abc import Iterator
from typing import Any

from agentctx.core.clock import instant
from agentctx.ingest.sources.fields import Record, Stamp
from agentctx.ingest.sources.stated import Stated, figures
from agentctx.ingest.sources.whole_file import Source

BASIS = "its sum for each response. It writes no running total"


class _Message(Record):
    usage: Any = None


class _Entry(Record):
    type: str = ""
    id: Any = None
    timestamp: Stamp = None
    usage: Any = None
    message: _Message | None = None


def stated(source: Source) -> Iterator[Stated]:
    thread, totals = "", dict[tuple[int, str], int]()
    for entry in source.records(_Entry):
        thread = thread or (str(entry.id or "") if entry.type == "session" else "")
        if (usage := (entry.message or entry).usage) and (at := instant(entry.timestamp)):
            sums = figures(usage, whole="totalTokens", parts="input cacheRead cacheWrite output")
            # A response that was cut off has no sum.
            totals[at, str(entry.id)] = sums.get("whole") or sums.get("parts", 0)
    if thread and totals:
        counts = {"tokens": sum(totals.values())}
        yield Stated(thread, counts, counts, min(totals)[0], max(totals)[0])
