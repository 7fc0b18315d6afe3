"""Kilo's totals, which it keeps as OpenCode does."""

from agentctx.ingest.sources.opencode.totals import BASIS, stated

__all__ = ["BASIS", "stated"]
