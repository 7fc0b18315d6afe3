"""Where Kilo keeps its databases. Each release channel but the main ones has its own."""

import glob
import os

from agentctx.core.caller import Caller
from agentctx.ingest.sources import places


def _within(home: str, database: str = "kilo.db") -> list[str]:
    others = (
        name for each in ("kilo", "opencode") for name in glob.glob(f"{each}-*.db", root_dir=home)
    )
    return [os.path.join(home, name) for name in (database, *others)]


def _roots(caller: Caller) -> list[str]:
    return _within(caller.place("$XDG_DATA_HOME/kilo"), caller.env.get("KILO_DB") or "kilo.db")


PLACES = places.Places(
    _roots,
    _within,
    places.matching(rb"\.db$"),
    places.write_ahead_log,
    skips=places.matching(rb"/snapshot$"),
)
