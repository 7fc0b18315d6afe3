"""Where Cursor keeps its agent transcripts and the editor's database."""

from agentctx.core.caller import Caller
from agentctx.ingest.sources import places

_DATABASE = "globalStorage/state.vscdb"


def _roots(caller: Caller) -> list[str]:
    databases = (f"{folder}/Cursor/User/{_DATABASE}" for folder in places.app_folders(caller))
    return [caller.place("$CURSOR_DATA_DIR/projects"), *databases]


PLACES = places.Places(
    _roots,
    lambda home: [f"{home}/projects", f"{home}/{_DATABASE}"],
    places.matching(rb"/agent-transcripts/.*\.jsonl$|/state\.vscdb$"),
    places.write_ahead_log,
    skips=places.matching(rb"/mcps$"),
)
