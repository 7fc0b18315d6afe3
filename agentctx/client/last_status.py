"""The status line's last figures, which hold while no file behind them changes.

Without a daemon, working them out means loading the store and the parsers. This module imports
next to nothing, so that a line that is only drawn again is quick.
"""

import marshal
import os
import time
import zlib

from agentctx.client import address
from agentctx.core import stamps

TYPE_CHECKING = False  # Importing typing would take a quarter as long as Python's own start.
if TYPE_CHECKING:
    from agentctx.api.statusline import StatusLine

QUARTER_HOUR = 900  # Seconds. Every zone's day begins on one.


def path(home: str) -> str:
    return f"{address.run_folder(home)}/last-status"


def occasion(asked: object) -> int:
    """Return a number for the question, the environment, and this quarter hour."""
    parts = asked, sorted(os.environb.items()), stamps.of(".") and os.stat(".").st_ino
    return zlib.crc32(ascii((parts, time.time() // QUARTER_HOUR)).encode())


def load(home: str, wanted: int) -> "StatusLine | None":
    """Return the figures, if they are for this occasion and still hold."""
    try:
        with open(path(home), "rb") as file:
            if marshal.load(file) != wanted:
                return None
            known, store, store_stamps, files = marshal.loads(file.read())
    except (OSError, EOFError, ValueError, TypeError):
        return None
    holds = stamps.of_database(store) == store_stamps and all(
        stamps.of(name) == stamp for name, stamp in files.items()
    )
    return known if holds else None


def save(
    home: str, key: int, known: "StatusLine", store: str, files: dict[bytes, stamps.Stamp]
) -> None:
    """Keep the figures. The store must be closed, since closing writes to it."""
    os.makedirs(address.run_folder(home), 0o700, exist_ok=True)
    with open(draft := f"{path(home)}.{os.getpid()}", "wb") as file:
        file.write(marshal.dumps(key))
        file.write(marshal.dumps(({**known}, store, stamps.of_database(store), files)))
    os.replace(draft, path(home))
