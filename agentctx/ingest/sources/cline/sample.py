"""What a sample keeps of Cline's files."""

from agentctx.ingest.sources.sampled import Kept

KEPT = Kept(
    prefixes="msg agent",
    phrases=(r"<user_(?:input|command)\b|exited with code -?\d{1,9}\b",),
)
