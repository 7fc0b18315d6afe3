"""What a sample keeps of Cursor's files."""

from agentctx.ingest.sources.sampled import Kept

KEPT = Kept(
    names="agent-transcripts subagents workspaceStorage state workspace",
    prefixes="composerData bubbleId composer.composerData composer.composerHeaders",
    phrases=(r"\A<timestamp>\w+day, [A-Z][a-z]{2,8} [\d, :]+\s?[AP]M \(UTC[-+\d:]*\)</timestamp>",),
)
