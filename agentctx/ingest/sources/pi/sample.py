"""What a sample keeps of pi's files."""

from agentctx.ingest.sources.sampled import Kept

KEPT = Kept(
    phrases=(
        r"exited with code -?\d{1,9}\b",
        r"^\[Showing (?:lines|last) |Full output",
        r"\btools\.mcp__(\w{1,200})",
    )
)
