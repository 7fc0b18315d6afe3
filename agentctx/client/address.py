"""Where the daemon listens. It follows from HOME alone: agents strip XDG_* from their children."""

import os
import stat
import zlib

LONGEST = 100  # Bytes. Socket paths stop at 103 on macOS and 107 on Linux.


def run_folder(home: str) -> str:
    return f"{home}/.local/state/agentctx/run"


def lock_path(home: str) -> str:
    return f"{run_folder(home)}/daemon.lock"


def stopped_path(home: str) -> str:
    """Return the path of a file that exists while the user wants no daemon."""
    return f"{run_folder(home)}/stopped"


def socket_path(home: str) -> str:
    path = f"{run_folder(home)}/daemon.sock"
    if len(os.fsencode(path)) <= LONGEST:
        return path
    return f"/tmp/agentctx-{os.getuid()}-{zlib.crc32(os.fsencode(home)):08x}/daemon.sock"


def is_private(folder: str) -> bool:
    """Return whether the folder is ours alone. Anyone can create one in /tmp before we do."""
    try:
        status = os.lstat(folder)
    except OSError:
        return False
    ours = status.st_uid == os.getuid() and stat.S_ISDIR(status.st_mode)
    return ours and not status.st_mode & 0o077
