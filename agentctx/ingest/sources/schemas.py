"""The size of the tool schemas that an agent logs whole, and what changed between two lists."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from agentctx.ingest.sources.authorship import Sized
from agentctx.ingest.sources.tools import server_of


def sizes(tools: Iterable[dict[str, Any]]) -> dict[str, int]:
    """Return the size of the tool schemas, by MCP server."""
    found: Counter[str] = Counter()
    for tool in tools:
        found[server_of(str(tool.get("name")))] += len(msgspec.json.encode(tool))
    return dict(found)


def changes(before: dict[str, int], now: dict[str, int]) -> Iterator[Sized]:
    """Yield a mark if an earlier list has changed, and then what each server has added."""
    if before and before != now:
        yield "toolchange", 0, ""
    for server, size in now.items():
        if (added := size - before.get(server, 0)) > 0:
            yield "tools", added, server
