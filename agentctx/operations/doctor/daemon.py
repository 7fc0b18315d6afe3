"""Checks that the service and the daemon run this version, on this shell's folders."""

import os
import signal
import socket
from functools import partial
from pathlib import Path

import psutil

from agentctx.client import address, daemon_process
from agentctx.core import locks
from agentctx.core.caller import LOCATIONS, Caller
from agentctx.core.folders import make_private
from agentctx.core.formats import some
from agentctx.core.version import VERSION, build
from agentctx.ingest import discovery
from agentctx.operations.doctor import programs
from agentctx.operations.doctor.environment import Environment
from agentctx.operations.doctor.finding import Blocked, Finding, Findings
from agentctx.service.control import Control

INSTALL = "Run `agentctx daemon install`."


def service(environment: Environment) -> Findings:
    if not (unit := environment.control.unit()):
        raise Blocked("None is installed. `agentctx daemon install` starts one at every login.")
    if found := programs.trouble(unit.launcher, environment.home):
        repair = partial(_renew, environment, False)
        yield Finding(found.status, f"{unit.path}: {found.found}", INSTALL, repair)
    elif reason := environment.control.plan().reason:
        remedy = "Log in to a session that has one, or run `agentctx daemon start`."
        yield Finding("warn", f"{unit.path} is installed, but {reason}.", remedy)
    else:
        yield Finding("ok", f"Installed under {environment.control.installed}.")


def daemon(environment: Environment) -> Findings:
    if (pid := daemon_process.pid(environment.home)) is None:
        yield _absent(environment)
    elif not (answer := environment.answer):
        yield _unresponsive(environment, pid)
    elif (theirs := answer.get("build", "")) != build():
        version = theirs.partition("+")[0] or "an older version"
        which = "another installation of this version" if version == VERSION else version
        found = f"Process {pid} runs {which}, and this is {VERSION}. Commands do not use it."
        remedy = INSTALL if environment.control.installed else "Run `agentctx daemon restart`."
        yield Finding("fail", found, remedy, partial(_renew, environment, False))
    else:
        yield Finding("ok", f"Process {pid} answers, and runs this version.")


def service_roots(environment: Environment) -> Findings:
    """Compare this shell's folders with the daemon's, or else with those in the unit."""
    mine = [root.path for root in environment.roots]
    if daemon_view := environment.daemon_view:
        who, theirs, roots = "The daemon", Caller(*daemon_view["caller"]), daemon_view["roots"]
    elif environment.answer and not environment.control.installed:
        remedy = "Look for a folder that hangs, then run `agentctx daemon restart`."
        yield Finding("warn", "The daemon did not say what it sees.", remedy)
        return
    elif unit := environment.control.unit():
        who, theirs = "The service", Caller("/", environment.home, unit.env)
        roots = [root.path for root in discovery.transcript_roots(theirs, environment.settings)]
    else:
        raise Blocked("No daemon answers, and no service is installed.")
    denied = daemon_view["denied"] if daemon_view else {}
    if denied:
        yield Finding(
            "fail",
            f"The daemon may not read {some(denied)}.",
            "Give yourself access. On macOS, give agentctx's Python Full Disk Access under "
            "Privacy & Security, or move the folder out of Documents, Desktop and Downloads.",
        )
    if theirs.locations() != environment.caller.locations():
        yield _mismatch(environment, who, theirs, mine, roots)
    elif not denied:
        yield Finding("ok", f"{who} sees the same folders as this shell.")


def _mismatch(
    environment: Environment, who: str, theirs: Caller, mine: list[str], roots: list[str]
) -> Finding:
    own = environment.caller
    names = [name for name in LOCATIONS if theirs.location(name) != own.location(name)]
    if theirs.store() != own.store():
        names.append("AGENTCTX_AUDIT_DB")
    found = f"{who} and this shell differ in {some(names or ['HOME'])}."
    missed = [path for path in mine if path not in roots and os.path.exists(path)]
    extra = [path for path in roots if path not in mine and os.path.exists(path)]
    found += f" It does not follow {some(missed)}." if missed else ""
    found += f" Only it follows {some(extra)}." if extra else ""
    remedy = f"If this shell is right: {INSTALL} To follow both, list them under [roots]."
    # This shell may be the odd one, and a daemon is never moved to another store unasked.
    same_store = not {"AGENTCTX_AUDIT_DB", "XDG_DATA_HOME"} & set(names)
    repair = partial(_renew, environment, True) if same_store and (missed or not extra) else None
    return Finding("fail" if missed else "warn", found, remedy, repair)


def _absent(environment: Environment) -> Finding:
    stopped = os.path.exists(address.stopped_path(environment.home))
    start = "`agentctx daemon start` starts it."
    if environment.control.installed and environment.control.plan().manager:
        if stopped:
            return Finding("warn", "It is installed, but you have stopped it.", start)
        found, remedy = "It is installed, but not running.", f"{start} If not, it says why."
        return Finding("fail", found, remedy, partial(_start, environment))
    if _is_stale(path := address.socket_path(environment.home)):
        found = f"It ended without tidying up, and left {path}."
        return Finding("warn", found, start, partial(_remove_socket, environment.home))
    return Finding("skipped", "It is not running. Commands work without it.")


def _unresponsive(environment: Environment, pid: int) -> Finding:
    if not address.is_private(os.path.dirname(address.socket_path(environment.home))):
        found = f"Process {pid} runs, but its socket is not in a private folder."
        return Finding("fail", found, "Run `agentctx daemon restart`.")
    if psutil.Process(pid).status() == psutil.STATUS_STOPPED:
        remedy = f"Run `kill -CONT {pid}`."
        return Finding(
            "fail", f"Process {pid} is suspended.", remedy, partial(_resume, environment, pid)
        )
    remedy = f"Run `agentctx daemon restart`. If it will not stop, `kill -9 {pid}` loses nothing."
    found = f"Process {pid} does not answer."
    return Finding("fail", found, remedy, partial(_renew, environment, False))


def _is_stale(path: str) -> bool:
    """Return whether nothing listens at the socket. Connecting to systemd's starts a daemon."""
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        return os.path.lexists(path) and probe.connect_ex(path) != 0


def _remove_socket(home: str) -> str:
    path = address.socket_path(home)
    make_private(Path(address.run_folder(home)))
    with locks.opened(address.lock_path(home)) as lock:
        if not lock.acquire(shared=True):
            return "A daemon has started meanwhile, and replaced the socket."
        os.unlink(path)
    return f"Removed {path}."


def _resume(environment: Environment, pid: int) -> str:
    os.kill(pid, signal.SIGCONT)
    daemon_process.eventually(lambda: daemon_process.inquire(environment.caller), 5)
    return f"Resumed process {pid}."


def _start(environment: Environment) -> str:
    environment.require_basics()
    return f"Started the daemon (process {environment.control.start()})."


def _renew(environment: Environment, folders: bool) -> str:
    environment.require_basics()  # Or the old daemon would go, and no new one come.
    control, unit = environment.control, environment.control.unit()
    if not (folders or unit):  # A detached daemon would take this shell's, so it is given its own.
        kept = Caller(*environment.daemon_view["caller"]).env if environment.daemon_view else {}
        control = Control(environment.caller._replace(cwd="/", env=kept), environment.folders)
    pid = control.renew(folders)
    done = [f"Rewrote {unit.path}."] if unit else []
    done += [f"Restarted the daemon (process {pid})."] if pid else []
    done += ["It now follows this shell's folders."] if folders else []
    return " ".join(done)
