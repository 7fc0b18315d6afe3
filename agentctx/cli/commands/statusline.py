"""`agentctx statusline`. Claude Code runs it after every message, so it imports next to nothing."""

import _thread
import json
import os
import sys
import time
from contextlib import suppress

from agentctx.statusline import figures, kept
from agentctx.statusline.readings import Reading
from agentctx.views.statusline import five_hour_reset, last_context, line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentctx.api.statusline import StatusLine

TIMEOUT_SECONDS = 3.0  # After this, the line has only what Claude Code itself has said.
LARGEST = 16 << 20  # Bytes of input.


def statusline() -> None:
    """One line for Claude Code: costs, limits, context size, the cache's time, and any alert."""
    event: object = None
    with suppress(Exception):  # No fault of ours may show in the user's session.
        event = None if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read(LARGEST))
    said = event if isinstance(event, dict) else {}
    # A thread, because no signal interrupts SQLite while it waits for another writer.
    speaking = _thread.allocate_lock()
    _thread.start_new_thread(_give_up, (said, speaking))
    known: StatusLine = {}
    with suppress(Exception):
        known = ask(said)
    speaking.acquire()
    print(line(said, known, time.time()))


def ask(said: dict[str, object]) -> "StatusLine":
    """Return the figures from the quickest source that is sure of them."""
    named = said.get("session_id"), said.get("transcript_path")
    session, transcript = (value if isinstance(value, str) else "" for value in named)
    limits, context = said.get("rate_limits"), int(last_context(said.get("context_window")))
    now = time.time()
    occasion = kept.occasion((session, five_hour_reset(said)), now)
    reading = Reading(int(now * 1000), session, context, limits)
    if known := figures.current(os.path.expanduser("~"), occasion, reading):
        return known
    from agentctx.api.statusline import STATUSLINE, StatusLineParams
    from agentctx.cli.dispatch import ask_daemon
    from agentctx.core import caller

    asked = StatusLineParams(session, transcript, False, limits, context)
    if known := ask_daemon(STATUSLINE, asked._replace(followed=True)):
        return known
    from agentctx.operations.spend.status_keeping import work_out_and_keep

    return work_out_and_keep(caller.current(), asked, occasion)


def _give_up(said: dict[str, object], speaking: _thread.LockType) -> None:
    """Print what is known and exit. The next call reads on from the store's last commit."""
    time.sleep(TIMEOUT_SECONDS)
    if speaking.acquire(blocking=False):
        with suppress(OSError):
            print(line(said, {}, time.time()), flush=True)
        os._exit(0)
