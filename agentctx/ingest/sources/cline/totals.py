"""Cline's totals, which it keeps in each session's manifest."""

import os
from collections.abc import Iterator

from agentctx.core.clock import instant
from agentctx.ingest.sources.fields import decoded
from agentctx.ingest.sources.stated import Figures, Stated, figures, surely_logged, uncached
from agentctx.ingest.sources.whole_file import Source

BASIS = "each session's totals"


def stated(source: Source) -> Iterator[Stated]:
    """Yield the totals of a main thread, and those with its subagents, unless it is at work."""
    stem = source.path.removesuffix(".messages.json")
    manifest = source.other(f"{stem}.json").document if os.path.isfile(f"{stem}.json") else {}
    about, ended = decoded(manifest.get("metadata")), instant(manifest.get("ended_at"))
    if not ended or manifest.get("status") == "running" or about.get("importedFrom"):
        return
    thread, is_whole = os.path.basename(stem), not os.path.isfile(f"{stem}.compaction.json")
    if own := _figures(about.get("usage")):  # A summary's request is in no message.
        yield Stated(thread, own if is_whole else surely_logged(own), own, 0, ended)
    # A fork does not copy the subagents.
    if is_whole and not about.get("fork") and (whole := _figures(about.get("aggregateUsage"))):
        yield Stated(thread, whole, {}, 0, ended, has_subagents=True)


def _figures(usage: object) -> Figures:
    cache = {"cache_read": "cacheReadTokens", "cache_write": "cacheWriteTokens"}
    return uncached(figures(usage, input="inputTokens", output="outputTokens", **cache))
