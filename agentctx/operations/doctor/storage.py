"""Checks our own files: the settings, who may read what, and the store."""

import os
import shlex
import stat
from functools import partial
from pathlib import Path

from agentctx.api.doctor import Status
from agentctx.client import address
from agentctx.core import clock
from agentctx.core.errors import AgentctxError
from agentctx.core.settings_loading import overrides
from agentctx.operations.doctor import integrity
from agentctx.operations.doctor.environment import Environment
from agentctx.operations.doctor.finding import Finding, Findings, explained


def settings(environment: Environment) -> Findings:
    path = environment.folders.settings
    try:
        clock.zone(environment.load_settings().timezone, environment.caller.env.get("TZ"))
        overrides(environment.caller)
    except AgentctxError as error:
        yield explained("fail", str(error))
    else:
        yield Finding("ok", f"{path} is valid." if path.exists() else "The defaults are in use.")


def permissions(environment: Environment) -> Findings:
    socket = Path(address.socket_path(environment.home))
    wanted = dict.fromkeys([socket.parent, environment.folders.digests], 0o700) | {socket: 0o600}
    # A variable can name anything, and a store that was put elsewhere may be shared on purpose.
    if not environment.caller.store():
        wanted |= dict.fromkeys(integrity.files(environment.store), 0o600)
    wrong = [each for path, mode in wanted.items() if (each := _mode(path, mode, socket.parent))]
    yield from wrong or [Finding("ok", "Only you can reach the store and the socket.")]


def _mode(path: Path, wanted: int, sockets: Path) -> Finding | None:
    try:
        status = os.lstat(path) if path == sockets else os.stat(path)
    except OSError:
        return None
    # Clients refuse a socket in a folder that others can enter.
    severity: Status = "fail" if path == sockets else "warn"
    if status.st_uid != os.getuid() or stat.S_ISLNK(status.st_mode):
        remedy = "Remove it." if path == sockets else "Make it yours with `chown`."
        return Finding(severity, f"{path} is not your own.", remedy)
    mode = stat.S_IMODE(status.st_mode) & 0o777
    if not mode & 0o077 and mode & wanted == wanted:
        return None
    why = "lets other users in" if mode & 0o077 else "keeps you out"
    remedy = f"Run `chmod {wanted:o} {shlex.quote(str(path))}`."
    return Finding(
        severity, f"{path} has mode {mode:o}, which {why}.", remedy, partial(_chmod, path, wanted)
    )


def _chmod(path: Path, mode: int) -> str:
    path.chmod(mode)
    return f"Gave {path} mode {mode:o}."


def store(environment: Environment) -> Findings:
    yield environment.store_state
