"""Where Codex keeps its rollouts, also when Xcode runs it."""

import os

from agentctx.core.caller import Caller
from agentctx.ingest.sources import places

NAMES = "/session_index.jsonl"  # Codex writes it once a thread has a name.


def _within(home: str) -> list[str]:
    return [
        f"{home}/sessions",
        f"{home}/archived_sessions",
        *filter(os.path.isfile, [home + NAMES]),
    ]


def _roots(caller: Caller) -> list[str]:
    homes = [caller.location("CODEX_HOME"), *places.in_xcode(caller, "codex")]
    return [root for home in homes for root in _within(home)]


PLACES = places.Places(_roots, _within, places.is_log)
