"""A process that has imported agentctx once, and forks whenever a test runs the program.

Starting Python and importing take most of a short command's time. A fork skips both, and is still
a process of its own, with its own variables, folder, streams, signals and exit code.
`tests/support/forks.py` is the other end of the socket that is this process's standard input.
"""

import atexit
import gc
import importlib
import os
import pickle
import pkgutil
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

import agentctx
from agentctx.cli.main import main

# The program imports these only when it needs them.
LIBRARIES = "typer.rich_utils rich.markdown tomlkit yaml psutil pygit2 genai_prices.data".split()
# These take seconds, so they wait for the first test that gives a model's back end an address.
SDKS = {"ANTHROPIC_BASE_URL": "anthropic.resources", "OPENAI_BASE_URL": "openai.resources"}
# These need an optional library that is slow to import, or run when they are imported.
LEFT_OUT = ("agentctx.__main__", "agentctx.tui", "agentctx.models.")


def import_everything():
    own = [module.name for module in pkgutil.walk_packages(agentctx.__path__, "agentctx.")]
    load(LIBRARIES + [name for name in own if not name.startswith(LEFT_OUT)])


def load(modules):
    for name in modules:
        # A module that is broken should fail the tests that use it, and no others.
        with suppress(Exception):
            importlib.import_module(name)
    gc.freeze()  # Or each fork's collector would touch, and so copy, all of this memory.


def serve(requests):
    """Fork for each request. Return the request in the fork, and None here once the tests end."""
    channels = {}

    def report_exits(*_):
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                with channels.pop(ended[0]) as channel, suppress(OSError):
                    channel.sendall(b"%d\n" % os.waitstatus_to_exitcode(ended[1]))

    signal.signal(signal.SIGCHLD, report_exits)
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        channel, streams = socket.socket(fileno=descriptors[0]), descriptors[1:]
        with channel.makefile("rb") as file:
            request = pickle.load(file)
        if sdks := [SDKS.pop(variable) for variable in request[1] if variable in SDKS]:
            load(sdks)
        if not (pid := os.fork()):
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
            for inherited in (requests, channel, *channels.values()):
                inherited.close()
            return streams, *request
        for descriptor in streams:
            os.close(descriptor)
        channels[pid] = channel
        channel.sendall(b"%d\n" % pid)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
    return None


def become_program(streams, argv, env, cwd, umask):
    """Set up what a new interpreter would have found when it started."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(streams[number], number)
        os.close(streams[number])
        old = getattr(sys, name)
        buffering = 1 if name == "stderr" else -1
        new = open(number, old.mode, buffering, old.encoding, old.errors, "\n", False)  # noqa: SIM115
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)
    os.chdir(cwd)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv, sys.orig_argv = argv, [sys.executable, *argv]


def run_program():
    """Run agentctx, and end as Python does, but without freeing every module first."""
    code = 0
    try:
        main()
    except SystemExit as leaving:
        if not isinstance(leaving.code, int | None):
            raise
        code = leaving.code or 0
    threading._shutdown()
    atexit._run_exitfuncs()
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, ValueError):
        sys.exit(code)  # Let Python itself report a stream that cannot be written.
    os._exit(code)


if __name__ == "__main__":
    import_everything()
    if request := serve(socket.socket(fileno=os.dup(0))):
        become_program(*request)
        run_program()
    os._exit(0)
