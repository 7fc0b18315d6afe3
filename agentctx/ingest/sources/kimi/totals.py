"""Kimi Code keeps no running total, but it repeats each step's usage when the step ends."""

import os
from collections.abc import Iterator
from typing import Any

from agentctx.core.clock import instant
from agentctx.ingest.sources.fields import Record, Stamp
from agentctx.ingest.sources.kimi.records import MAIN, session_of
from agentctx.ingest.sources.stated import Figures, Stated, added, figures
from agentctx.ingest.sources.whole_file import Source

BASIS = "its second copy of each step's usage. It writes no running total"


class _Step(Record):
    usage: Any = None


class _Line(Record, rename="camel"):
    time: Stamp = None
    usage: Any = None
    usage_scope: Any = None
    event: _Step | None = None


def stated(source: Source) -> Iterator[Stated]:
    steps, others, begun, at = list[Figures](), list[Figures](), 0, 0
    for line in source.records(_Line) if source.path.endswith(".jsonl") else ():
        at = max(at, instant(line.time))
        begun += line.usage_scope == "turn"
        if line.event and line.event.usage:
            steps.append(_figures(line.event.usage))
        elif line.usage_scope not in (None, "turn"):  # A compaction is no step.
            others.append(_figures(line.usage))
    if steps and at:
        session, agent = (
            session_of(source.transcript)[0],
            os.path.basename(os.path.dirname(source.path)),
        )
        counts = added([*steps, *others])
        most = counts if begun <= len(steps) else {}  # A step that is cut short has no end.
        yield Stated(session if agent == MAIN else f"{session}/{agent}", counts, most, 0, at)


def _figures(usage: object) -> Figures:
    cache = {"cache_read": "inputCacheRead", "cache_write": "inputCacheCreation"}
    return figures(usage, input="inputOther", output="output", **cache)
