"""Where Copilot CLI keeps its sessions: a folder for each, or in early releases a file."""

from agentctx.ingest.sources import places

PLACES = places.Places(
    lambda caller: [caller.place("$COPILOT_HOME/session-state")],
    lambda home: [f"{home}/session-state"],
    places.matching(rb"/[^/]+/events\.jsonl$|/session-state/[^/]+\.jsonl$"),
    skips=places.matching(rb"/session-state/[^/]+/[^/]+$"),  # Files that the model made.
)
