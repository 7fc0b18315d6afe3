"""Kilo: OpenCode 1's tables, beside some of its own."""

from agentctx.ingest.sources.opencode.conversation import is_kilos as recognises
from agentctx.ingest.sources.opencode.conversation import read

__all__ = ["read", "recognises"]
