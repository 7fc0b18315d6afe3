"""Starts agentctx as a fork of `fork_server.py` wherever a test could not tell the difference."""

import atexit
import os
import pickle
import select
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path

PROGRAM = str(Path(sys.executable).with_name("agentctx"))
ENABLED = True  # `--no-forks` turns it off.
_SERVER_ENV = {"LANG": "C.UTF-8"}
# The interpreter, or a library as it is imported, reads these: too early for a fork.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "FORCE_COLOR", "TERMINAL_WIDTH", "TYPER_")
_READ_AT_START += ("ANTHROPIC_LOG", "OPENAI_LOG")
_SUPPORTED = {"env", "cwd", "stdin", "stdout", "stderr", "text", "encoding", "errors", "bufsize"}


def start(argv, fresh=False, **options):
    """Start a process as `subprocess.Popen` does. With `fresh`, it is never a fork."""
    early = {name: text for name, text in options["env"].items() if name.startswith(_READ_AT_START)}
    can_fork = argv[0] == PROGRAM and early == _SERVER_ENV and options.keys() <= _SUPPORTED
    return (Fork if ENABLED and can_fork and not fresh else subprocess.Popen)(argv, **options)


class Fork(subprocess.Popen):
    """A `Popen` whose process is the server's child. The server sends its id and its exit code."""

    def __init__(self, argv, env, cwd, **options):
        umask = os.umask(0o077)
        os.umask(umask)
        env = {name: os.fsdecode(value) for name, value in env.items()}
        self._request = list(map(os.fsdecode, argv)), env, os.path.abspath(cwd), umask
        super().__init__(argv, **options)

    def _execute_child(self, *settings):
        pipes = settings[10:16]  # Both ends of the three streams; -1 for one that is inherited.
        ends = pipes[0], pipes[3], pipes[5]
        streams = [number if end == -1 else end for number, end in enumerate(ends)]
        ours, theirs = socket.socketpair()
        with ours, theirs:
            socket.send_fds(_server(), [b"."], [theirs.fileno(), *streams])
            ours.sendall(pickle.dumps(self._request))
            self._replies = ours.makefile("rb", buffering=0)
        self._close_pipe_fds(*pipes)
        self.pid = int(self._replies.readline())

    def poll(self):
        return self._exit_code(0)

    def wait(self, timeout=None):
        if self._exit_code(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def _exit_code(self, timeout):
        seconds = timeout and max(timeout, 0)
        if self.returncode is None and select.select([self._replies], [], [], seconds)[0]:
            with self._replies:
                self.returncode = int(self._replies.readline())
        return self.returncode


@cache
def _server():
    """Return the socket to this process's server, which ends when the socket is closed."""
    ours, theirs = socket.socketpair()
    with theirs:
        script = Path(__file__).with_name("fork_server.py")
        process = subprocess.Popen(
            [sys.executable, "-P", script],
            stdin=theirs,
            stdout=subprocess.DEVNULL,
            env=_SERVER_ENV | {"HOME": os.devnull, "AGENTCTX_OFFLINE": "1"},
            cwd="/",
        )
    atexit.register(lambda: (ours.close(), process.wait()))
    return ours
