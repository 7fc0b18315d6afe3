"""What a sample keeps of Claude Code's files."""

from agentctx.ingest.sources.sampled import Kept

KEPT = Kept(
    names="projects subagents model-calls calls",
    prefixes="msg req toolu agent agent-acompact acompact",
    phrases=(r"Output too large \([\d.]{1,10} ?[KM]B\)", r"\A\[Request interrupted by user\]"),
)
