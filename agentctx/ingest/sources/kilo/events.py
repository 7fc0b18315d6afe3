"""Kilo: OpenCode 1's tables, with more tools."""

from functools import partial

from agentctx.ingest.sources.kilo.records import TOOLS
from agentctx.ingest.sources.opencode import events

parse = partial(events.parse, tools=TOOLS)
