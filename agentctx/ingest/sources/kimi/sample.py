"""What a sample keeps of Kimi Code's files."""

from agentctx.ingest.sources.sampled import Kept

KEPT = Kept(names="agents main wire state", prefixes="session agent wd")
