"""Where pi keeps its sessions."""

from agentctx.core.caller import Caller
from agentctx.ingest.sources import places


def _roots(caller: Caller) -> list[str]:
    moved = caller.location("PI_CODING_AGENT_SESSION_DIR")
    return [caller.place("$PI_CODING_AGENT_DIR/sessions"), *filter(None, [moved])]


PLACES = places.Places(
    _roots, lambda home: [f"{home}/sessions", f"{home}/agent/sessions"], places.is_log
)
