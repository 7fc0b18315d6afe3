"""The daemon's life: take the lock, listen, follow the transcripts, and stop when told."""

import os
import signal
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from agentctx.api.base import NoParams
from agentctx.api.schedule import STATUS
from agentctx.client import address, daemon_process
from agentctx.core import locks, logs, price_list
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import make_private, user_folders
from agentctx.core.git.repository import Repository
from agentctx.core.version import VERSION, build
from agentctx.daemon import jobs, requests
from agentctx.daemon.alerter import Alerter
from agentctx.daemon.head_watcher import HeadWatcher
from agentctx.daemon.listener import Listener
from agentctx.daemon.log import log
from agentctx.daemon.memory import Trimmer
from agentctx.daemon.price_helper import PriceHelper
from agentctx.daemon.report_helper import ReportHelper
from agentctx.daemon.transcript_watcher import TranscriptWatcher
from agentctx.daemon.worker_jobs import BackupJob, PushJob, SkimJob, SummaryJob
from agentctx.ingest import watched
from agentctx.operations import table
from agentctx.service.spec import WAITING, run_command

RETIRED = 75  # Not 0, so that a service manager starts the new version.
REINSTALL_SECONDS = 3600


def run(caller: Caller, under: str | None) -> int:
    """Run the daemon, and return only when another version has been installed."""
    make_private(Path(address.run_folder(caller.home)))
    with locks.opened(address.lock_path(caller.home)) as lock:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, lambda *_: sys.exit(0))
        _check(caller, under)
        _take(lock)
        Path(address.stopped_path(caller.home)).unlink(missing_ok=True)
        logs.start(user_folders().log, echo=under is None)
        log.info("started", version=VERSION, pid=os.getpid(), under=under)
        try:
            _work(caller, lock, under)
        finally:
            log.info("stopped")
    if under == "detached":
        _hand_over(caller.home)
    return RETIRED


def _installation() -> tuple[str, str]:
    """Return what tells installations apart. Some replace files, others move the launcher."""
    return build(), os.path.realpath(sys.argv[0])


def _check(caller: Caller, under: str | None) -> None:
    """Refuse bad settings or a bad store at once. A manager would only start us again and again."""
    try:
        table.call(STATUS, NoParams(), caller)
    except AgentctxError as error:
        if under in (None, "detached"):
            raise
        print(WAITING, error, file=sys.stderr, flush=True)


def _hand_over(home: str) -> None:
    """Become the new version once it is installed, as no service manager will start it."""
    command = sys.orig_argv[1:] if sys.argv[0] == sys.orig_argv[1] else sys.orig_argv
    launcher = command[: command.index("daemon")]
    deadline = time.monotonic() + REINSTALL_SECONDS
    while time.monotonic() < deadline and os.path.isdir(home):
        if daemon_process.pid(home) or os.path.exists(address.stopped_path(home)):
            return
        if run_command(*launcher, "--version").returncode == 0:
            os.execv(command[0], command)
        time.sleep(1)


def _take(lock: locks.Lock) -> None:
    for _ in range(25):  # `daemon status` holds the lock for an instant.
        if lock.acquire():
            lock.leave_note(str(os.getpid()))
            return
        time.sleep(0.02)
    raise AgentctxError(
        f"A daemon is already running (process {lock.note()}). `agentctx daemon stop` ends it."
    )


def _work(caller: Caller, lock: locks.Lock, under: str | None) -> None:
    installed, runner, trimmer = _installation(), jobs.JobRunner(), Trimmer()
    Repository.use_library = False
    price_list.keep_copies(user_folders().prices, (prices := PriceHelper()).listed)
    watched.go_by_events(caller)
    reports = ReportHelper()
    serve = partial(requests.serve, own=caller, build=build(), under=under, helper=reports)
    watcher = TranscriptWatcher(caller, user_folders())
    skims = SkimJob(caller)
    summaries, pushes, backups = SummaryJob(caller), PushJob(caller), BackupJob(caller)
    with (
        closing(Listener(address.socket_path(caller.home), serve)) as listener,
        closing(reports),
        closing(watcher.worker),
        closing(skims.worker),
        closing(summaries.worker),
        closing(pushes.worker),
        closing(backups.worker),
    ):
        listener.keep_bound()
        jobs.schedule(caller, runner)
        HeadWatcher(caller, user_folders(), runner).start()
        alerter = Alerter(caller, user_folders(), runner)
        alerter.start()

        def ingest() -> None:
            changed = watcher.step()
            if not watcher.is_behind:
                alerter.step(changed)
                runner.run("skims", skims.step)
                summaries.step(changed, waits=skims.is_due)
                runner.run("backup", backups.step)

        while _installation() == installed and not price_list.was_replaced():
            if not lock.is_at(address.lock_path(caller.home)):
                _retake(lock, caller.home)
            runner.run("listen", listener.keep_bound)
            runner.run("ingest", ingest)
            runner.run("push", pushes.step)
            prices.step()
            reports.step()
            trimmer.step()
            watcher.wait()
        log.info("retiring, as another version has been installed")


def _retake(lock: locks.Lock, home: str) -> None:
    """Take the lock again after its file was removed, which lets a second daemon start."""
    if not os.path.isdir(home):
        raise AgentctxError(f"The home folder {home} is gone, so the daemon has stopped.")
    make_private(Path(address.run_folder(home)))
    lock.reopen(address.lock_path(home))
    _take(lock)
