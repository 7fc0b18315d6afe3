"""Where Kimi Code keeps its sessions."""

from agentctx.ingest.sources import places

PLACES = places.Places(
    lambda caller: [caller.place("$KIMI_CODE_HOME/sessions")],
    lambda home: [f"{home}/sessions"],
    places.matching(rb"/agents/[^/]+/wire\.jsonl$|/session_[^/]+/state\.json$"),
    skips=places.matching(rb"/agents/[^/]+/(tasks|tool-results|blobs)$"),
)
