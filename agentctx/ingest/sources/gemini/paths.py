"""Where Gemini CLI keeps its chats."""

from agentctx.ingest.sources import places

PLACES = places.Places(
    lambda caller: [caller.place("$GEMINI_CLI_HOME/.gemini/tmp")],
    lambda home: [f"{home}/tmp"],
    places.matching(rb"/chats/.*\.jsonl?$"),
    skips=places.matching(rb"/tool-outputs$"),
)
