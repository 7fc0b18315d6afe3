"""The socket: bound privately, open only to its own user, and bound again if it vanishes."""

import errno
import os
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from agentctx.client import address
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import make_private
from agentctx.daemon.log import log

SYSTEMD_FD = 3
SOL_LOCAL, LOCAL_PEERCRED, LOCAL_PEERPID = 0, 1, 2  # From <sys/un.h> on macOS.


class Listener:
    """Only the holder of the daemon's lock may make one, since it replaces any old socket."""

    def __init__(self, path: str, serve: Callable[[socket.socket, int], None]) -> None:
        """Take systemd's socket, if any. `serve` gets each connection and its peer's pid."""
        self._path = path
        self._serve = serve
        self._socket: socket.socket | None = None
        self._inode: int | None = None
        self._inherited = False
        if os.environ.pop("LISTEN_PID", "") == str(os.getpid()):
            self._inherit(socket.socket(fileno=SYSTEMD_FD))

    def _inherit(self, listening: socket.socket) -> None:
        """Listen on systemd's socket, unless its file has been removed or replaced."""
        listening.set_inheritable(False)
        listening.setblocking(True)
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            self._inherited = probe.connect_ex(self._path) in (0, errno.EAGAIN)
        if self._inherited:
            self._listen(listening)
        else:
            listening.close()

    def keep_bound(self) -> None:
        if self._inode is not None and self._inode == _inode(self._path):
            return
        self.close()
        folder = Path(self._path).parent
        make_private(folder)
        if not folder.is_symlink():
            with suppress(OSError):
                folder.chmod(0o700)
        if not address.is_private(str(folder)):
            raise AgentctxError(f"{folder} is not your own folder. Remove it, and try again.")
        with suppress(FileNotFoundError):
            os.unlink(self._path)
        listening = socket.socket(socket.AF_UNIX)
        listening.bind(self._path)
        os.chmod(self._path, 0o600)
        listening.listen(256)
        self._listen(listening)

    def _listen(self, listening: socket.socket) -> None:
        self._socket, self._inode = listening, _inode(self._path)
        threading.Thread(target=self._accept, args=[listening], daemon=True).start()
        log.info("listening", socket=self._path)

    def close(self) -> None:
        listening, self._socket = self._socket, None
        # An inherited socket stays open in systemd, which holds clients for the next daemon.
        if listening is not None and not self._inherited:
            if self._inode is not None and self._inode == _inode(self._path):
                os.unlink(self._path)
            with suppress(OSError):
                listening.shutdown(socket.SHUT_RDWR)  # Wakes the thread that waits in accept.
            listening.close()
        self._inherited = False

    def _accept(self, listening: socket.socket) -> None:
        while self._socket is listening:
            try:
                connection, _ = listening.accept()
            except OSError:  # Closed, or out of descriptors for the moment.
                time.sleep(0.1)
                continue
            threading.Thread(target=self._attend, args=[connection], daemon=True).start()

    def _attend(self, connection: socket.socket) -> None:
        try:
            with connection:
                pid, uid = _peer(connection)
                if uid == os.getuid():
                    self._serve(connection, pid)
                else:
                    log.warning("refused another user", uid=uid)
        except OSError:
            pass  # The client went away.
        except Exception:
            log.exception("a connection failed")


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def _peer(connection: socket.socket) -> tuple[int, int]:
    """Return the process and user at the other end."""
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        return struct.unpack_from("II", credentials)
    credentials = connection.getsockopt(SOL_LOCAL, LOCAL_PEERCRED, 76)  # A struct xucred.
    return connection.getsockopt(SOL_LOCAL, LOCAL_PEERPID), struct.unpack_from("II", credentials)[1]
