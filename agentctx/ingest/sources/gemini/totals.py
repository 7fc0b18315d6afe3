"""Gemini CLI keeps no running total, but it does add up the classes of each response."""

from collections.abc import Iterator
from typing import Any

from msgspec import field

from agentctx.core.clock import instant
from agentctx.ingest.sources.fields import Record, Stamp
from agentctx.ingest.sources.stated import Stated, added, figures
from agentctx.ingest.sources.whole_file import Source

BASIS = "its sum for each response. It writes no running total"


class _Line(Record, rename="camel"):
    session_id: str | None = None
    id: Any = None
    timestamp: Stamp = None
    tokens: Any = None
    messages: "list[_Line] | None" = None
    update: "_Line | None" = field(default=None, name="$set")


def stated(source: Source) -> Iterator[Stated]:
    is_whole = source.path.endswith(".json")
    lines = [source.transcript.document(_Line) or _Line()] if is_whole else source.records(_Line)
    thread, responses = "", dict[str, dict[str, _Line]]()
    for line in lines:
        thread = line.session_id or thread
        for each in (line, *((line.update or line).messages or ())):
            if thread and each.tokens and instant(each.timestamp):
                responses.setdefault(thread, {})[str(each.id)] = each
    for thread, found in responses.items():
        sums = added(figures(each.tokens, tokens="total", tool="tool") for each in found.values())
        if total := sums.get("tokens"):  # What Google's own tools read is in it too.
            times = [instant(each.timestamp) for each in found.values()]
            least = {"tokens": total - sums.get("tool", 0)}
            yield Stated(thread, least, {"tokens": total}, min(times), max(times))
