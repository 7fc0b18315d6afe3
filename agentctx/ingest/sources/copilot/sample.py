"""What a sample keeps of Copilot CLI's files."""

from agentctx.ingest.sources.sampled import Kept

KEPT = Kept(
    names="events workspace",
    phrases=(
        r"\A(?:Output|File) too large to read at once \([\d.]{1,10} [KM]B\)",
        r"^\[Output truncated\.",
        r"^<(?:exited|shellId: ([^\n>]{1,60}) completed) with exit code -?\d{1,9}>",
    ),
)
