"""What a sample keeps of Kilo's database, which has OpenCode's ids."""

from agentctx.ingest.sources.sampled import Kept

KEPT = Kept(prefixes="ses msg prt kilo opencode")
