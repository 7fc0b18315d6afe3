"""Where Qwen Code keeps its chats."""

from agentctx.ingest.sources import places

PLACES = places.Places(
    lambda caller: [caller.place("$QWEN_RUNTIME_DIR/projects|$QWEN_HOME/projects")],
    lambda home: [f"{home}/projects"],
    places.matching(rb"/chats/(archive/)?[^/.]+\.jsonl$"),
    skips=places.matching(rb"/subagents$"),  # A chat has its subagents' requests and calls too.
)
