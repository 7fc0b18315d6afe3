"""What a sample keeps of Qwen Code's files."""

from agentctx.ingest.sources.qwen import totals
from agentctx.ingest.sources.sampled import Kept

KEPT = Kept(
    names="chats archive usage_record",
    phrases=(r"\ATool output was too large",),
    beside=lambda chat: [totals.file_of(chat)],
)
