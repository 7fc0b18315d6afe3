"""The socket: bound privately, open only to its own user, and bound again if it vanishes."""

import os
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import structlog

from agentctx.client import address
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import make_private

log = structlog.get_logger()


class Listener:
    """Only the holder of the daemon's lock may make one, since it replaces any old socket."""

    def __init__(self, path: str, serve: Callable[[socket.socket], None]) -> None:
        self._path = path
        self._serve = serve
        self._socket: socket.socket | None = None
        self._inode: int | None = None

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
        self._socket = listening = socket.socket(socket.AF_UNIX)
        listening.bind(self._path)
        os.chmod(self._path, 0o600)
        listening.listen(256)
        self._inode = _inode(self._path)
        threading.Thread(target=self._accept, args=[listening], daemon=True).start()
        log.info("listening", socket=self._path)

    def close(self) -> None:
        listening, self._socket = self._socket, None
        if listening is not None:
            if self._inode is not None and self._inode == _inode(self._path):
                os.unlink(self._path)
            with suppress(OSError):
                listening.shutdown(socket.SHUT_RDWR)  # Wakes the thread that waits in accept.
            listening.close()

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
                if (uid := _peer(connection)) == os.getuid():
                    self._serve(connection)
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


def _peer(connection: socket.socket) -> int:
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    else:
        credentials = connection.getsockopt(0, 1, 76)  # SOL_LOCAL, LOCAL_PEERCRED: a struct xucred.
    return int(struct.unpack_from("II", credentials)[1])
