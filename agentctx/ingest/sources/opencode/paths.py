"""Where OpenCode keeps its databases, and before version 1.2 its tree of files."""

import glob
import os
from contextlib import suppress

from agentctx.core.caller import Caller
from agentctx.ingest.sources import places


def _within(home: str, database: str = "opencode.db") -> list[str]:
    """Return the stores in a home. Each release channel but the main ones has a database."""
    names = ["storage/session", database, *glob.glob("opencode-*.db", root_dir=home)]
    return [os.path.join(home, name) for name in names]


def _roots(caller: Caller) -> list[str]:
    # OpenCode resolves a relative name against its data folder.
    database = caller.env.get("OPENCODE_DB") or "opencode.db"
    return _within(caller.place("$XDG_DATA_HOME/opencode"), database)


def _companions(path: bytes) -> list[bytes]:
    if not path.endswith(b".json"):
        return places.write_ahead_log(path)
    storage, _, name = path.rpartition(b"/session/")
    messages = storage + b"/message/" + os.path.basename(name).removesuffix(b".json")
    with suppress(OSError, ValueError):  # Messages are rewritten in place until they finish.
        last = max(os.listdir(messages))
        return [messages, messages + b"/" + last, storage + b"/part/" + last.removesuffix(b".json")]
    return []


PLACES = places.Places(
    _roots,
    _within,
    places.matching(rb"/session/[^/]+/ses[^/]*\.json$|\.db$"),
    _companions,
    skips=places.matching(rb"/snapshot$"),
)
