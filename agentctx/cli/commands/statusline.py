"""`agentctx statusline`. Claude Code runs it after every message, so it imports next to nothing."""

import _thread
import json
import os
import sys
import time
from contextlib import suppress
from typing import Any

from agentctx.cli.views.statusline import line
from agentctx.client import remote
from agentctx.core import caller

TIMEOUT_SECONDS = 3.0  # Seconds, after which the line has only what Claude Code itself has said.


def statusline() -> None:
    """One line for Claude Code: costs, context size, time left on the cache, and any alert."""
    event: object = None
    with suppress(Exception):  # No fault of ours may show in the user's session.
        event = None if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read(remote.LARGEST))
    said = event if isinstance(event, dict) else {}
    # A thread, because no signal interrupts SQLite while it waits for another writer.
    speaking = _thread.allocate_lock()
    _thread.start_new_thread(_give_up, (said, speaking))
    known = {}
    with suppress(Exception):
        known = _ask(said)
    speaking.acquire()
    print(line(said, known, time.time()))


def _ask(said: dict[str, Any]) -> dict[str, Any]:
    named = {"session": said.get("session_id"), "transcript": said.get("transcript_path")}
    params = {name: value for name, value in named.items() if isinstance(value, str)}
    asking, result = caller.current(), None
    if connection := remote.greet(asking):
        followed = params | {"followed": True}
        result = remote.ask(connection, "statusline", followed, lambda *_: None, lambda: None)
    if result is None:
        from agentctx.operations import table

        result = table.run("statusline", params, asking)
    return result


def _give_up(said: dict[str, Any], speaking: _thread.LockType) -> None:
    """Leaving in mid-read loses nothing: the next call goes on from the last commit."""
    time.sleep(TIMEOUT_SECONDS)
    if speaking.acquire(blocking=False):
        with suppress(OSError):
            print(line(said, {}, time.time()), flush=True)
        os._exit(0)
