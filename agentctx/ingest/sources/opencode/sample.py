"""What a sample keeps of OpenCode's files."""

from agentctx.ingest.sources.sampled import Kept

KEPT = Kept(
    names="session message part global",
    prefixes="ses msg prt opencode",
)
