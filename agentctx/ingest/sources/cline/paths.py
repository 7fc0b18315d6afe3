"""Where Cline keeps its sessions."""

from agentctx.ingest.sources import places

MESSAGES = ".messages.json"
_SESSIONS = "$CLINE_SESSION_DATA_DIR|$CLINE_DATA_DIR/sessions|$CLINE_DIR/data/sessions"


def _companions(path: bytes) -> list[bytes]:
    stem = path.removesuffix(MESSAGES.encode())
    return [stem + b".json", stem + b".compaction.json"]


PLACES = places.Places(
    lambda caller: [caller.place(_SESSIONS)],
    lambda home: [f"{home}/data/sessions", f"{home}/sessions"],
    lambda path: path.endswith(MESSAGES.encode()),
    _companions,
)
