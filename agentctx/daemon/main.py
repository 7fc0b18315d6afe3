"""The daemon's life: take the lock, listen, follow the transcripts, and stop when told."""

import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import structlog

from agentctx.client import address
from agentctx.core import locks, logs
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import make_private, user_folders
from agentctx.core.version import VERSION, build
from agentctx.daemon import requests
from agentctx.daemon.follower import Follower
from agentctx.daemon.listener import Listener
from agentctx.daemon.summariser import Summariser
from agentctx.operations import table

log = structlog.get_logger()


def run(caller: Caller) -> None:
    make_private(Path(address.run_folder(caller.home)))
    with locks.opened(address.lock_path(caller.home)) as lock:
        _take(lock)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, lambda *_: sys.exit(0))
        table.run("stored", {}, caller)  # Bad settings or a bad store are refused at once.
        logs.start(user_folders().log)
        log.info("started", version=VERSION, pid=os.getpid())
        try:
            _work(caller, lock)
        finally:
            log.info("stopped")


def _take(lock: locks.Lock) -> None:
    for _ in range(25):  # `daemon status` holds the lock for an instant.
        if lock.acquire():
            lock.leave_note(str(os.getpid()))
            return
        time.sleep(0.02)
    raise AgentctxError(
        f"A daemon is already running (process {lock.note()}). `agentctx daemon stop` ends it."
    )


def _work(caller: Caller, lock: locks.Lock) -> None:
    installed = build()
    serve = partial(requests.serve, own=caller, build=installed)
    with (
        closing(Listener(address.socket_path(caller.home), serve)) as listener,
        closing(Summariser(caller)) as summariser,
    ):
        listener.keep_bound()
        follower = Follower(caller, user_folders())
        failures: dict[str, str] = {}
        while build() == installed:
            if not lock.is_at(address.lock_path(caller.home)):
                _retake(lock, caller.home)
            _attempt("listen", listener.keep_bound, failures)
            _attempt("ingest", lambda: summariser.step(follower.step()), failures)
            follower.wait()
        log.info("retiring, as another version has been installed")


def _retake(lock: locks.Lock, home: str) -> None:
    """Someone removed the lock file, so a second daemon could start, or already has."""
    if not os.path.isdir(home):
        raise AgentctxError(f"The home folder {home} is gone, so the daemon has stopped.")
    make_private(Path(address.run_folder(home)))
    lock.reopen(address.lock_path(home))
    _take(lock)


def _attempt(job: str, work: Callable[[], None], failures: dict[str, str]) -> None:
    """A failing job stops no other, and is logged once for as long as it fails in the same way."""
    try:
        work()
    except Exception as error:
        if failures.get(job) != str(error):
            failures[job] = str(error)
            expected = isinstance(error, AgentctxError)
            log.error("job failed", job=job, error=str(error), exc_info=not expected)
