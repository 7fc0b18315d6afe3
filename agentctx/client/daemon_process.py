"""Whether the daemon is alive, what to start it with, and ending it.

A held lock is the only proof of life.
"""

import json
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from agentctx.client import address, remote
from agentctx.core import locks
from agentctx.core.agents import VARIABLES
from agentctx.core.caller import LOCATIONS, Caller
from agentctx.core.errors import AgentctxError

TIMEOUT_SECONDS = 20
_SETTINGS = ("TZ", "AGENTCTX_OFFLINE", "AGENTCTX_WATCH", "XDG_STATE_HOME", "XDG_CACHE_HOME")
# A click on a notification starts a browser, which needs these.
_DESKTOP = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_CURRENT_DESKTOP", "BROWSER")
_SESSION = (
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "LANG",
    "PYTHONPATH",
    "TMPDIR",
    *_DESKTOP,
)


def pid(home: str) -> int | None:
    path = address.lock_path(home)
    if not os.path.exists(path):
        return None
    with locks.opened(path) as lock:
        for _ in range(100):  # A daemon writes its id just after it has taken the lock.
            if lock.acquire(shared=True):
                break
            if (note := lock.note()).isdigit():
                return int(note)
            time.sleep(0.01)
    return None


def inquire(caller: Caller, probe: bool = False) -> dict[str, Any] | None:
    """Return the daemon's greeting: whether it serves this caller, and what runs it.

    With `probe`, what the daemon sees is under `sight`, unless it is too old to say.
    """
    answer = None
    if connection := remote.greet(caller, probe=probe):
        with suppress(OSError, ValueError), connection, connection.makefile("rb") as lines:
            answer = dict(json.loads(lines.readline()))
            if probe and "build" in answer:
                connection.settimeout(TIMEOUT_SECONDS / 2)
                answer["sight"] = json.loads(lines.readline())
    return answer


def search_path(home: str) -> str:
    return f"{home}/.local/bin:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin"


def environment(caller: Caller, session: bool = True, remembered: bool = False) -> dict[str, str]:
    """Return a daemon's whole environment. A service manager adds the session's part."""
    env = {"HOME": caller.home, "PATH": search_path(caller.home)}
    if remembered:
        with suppress(OSError, ValueError, TypeError), open(_memo(caller.home), "rb") as file:
            env |= json.load(file)
    names = (*_SETTINGS, *(_SESSION if session else ()))
    env |= {name: os.environ[name] for name in names if os.environ.get(name)}
    for name in LOCATIONS.keys() & caller.env.keys():
        as_given = (name in VARIABLES and not VARIABLES[name].is_folder) or "," in caller.env[name]
        if caller.env[name]:
            env[name] = caller.env[name] if as_given else caller.location(name)
    return env | ({"AGENTCTX_AUDIT_DB": caller.store()} if caller.store() else {})


def remember(caller: Caller, replace: bool = True) -> None:
    """Keep this shell's folders, for a daemon that is started by an agent that hides them."""
    from pathlib import Path  # The bridge has no use for these.

    from agentctx.core.files import write_atomically

    if replace or not os.path.exists(_memo(caller.home)):
        os.makedirs(address.run_folder(caller.home), mode=0o700, exist_ok=True)
        write_atomically(Path(_memo(caller.home)), json.dumps(environment(caller)).encode(), 0o600)


def _memo(home: str) -> str:
    return f"{address.run_folder(home)}/environment.json"


def stop(home: str) -> int | None:
    """Stop the daemon, and return its process id, or None if none was running."""
    if (running := pid(home)) is None:
        return None
    with suppress(ProcessLookupError):
        os.kill(running, signal.SIGTERM)
        os.kill(running, signal.SIGCONT)  # A suspended process would never see the first.
    if not eventually(lambda: pid(home) != running):
        raise AgentctxError(
            f"The daemon did not stop within {TIMEOUT_SECONDS} s. `kill -9 {running}` is safe: "
            "the store survives it."
        )
    return running


def eventually(condition: Callable[[], object], seconds: float = TIMEOUT_SECONDS) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
