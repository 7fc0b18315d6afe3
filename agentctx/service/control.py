"""Installs, starts, stops and removes the daemon, with a service manager or without one."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.parsers.expat import ExpatError

from agentctx.client import address, daemon_process
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import Folders, backups_of, is_store, make_private
from agentctx.service import launchd, systemd
from agentctx.service.spec import MARKER, WAITING, Manager, Spec, launcher


class Plan(NamedTuple):
    manager: str | None
    reason: str | None  # Why there is none.
    files: dict[Path, bytes]
    launcher: list[str]


class Unit(NamedTuple):
    path: Path
    launcher: list[str]  # Empty if the file makes no sense.
    env: dict[str, str]


class Control:
    def __init__(self, caller: Caller, folders: Folders) -> None:
        self._caller, self._home, self._folders = caller, caller.home, folders
        self._manager: Manager = launchd if sys.platform == "darwin" else systemd
        self._errors = folders.startup_log

    @property
    def installed(self) -> str | None:
        """Return the service manager's name, if our files for it are there."""
        return self._manager.NAME if any(map(_is_ours, self._manager.paths(self._home))) else None

    def unit(self) -> Unit | None:
        """Return what our installed service runs."""
        if not self.installed:
            return None
        path = self._manager.paths(self._home)[0]
        try:
            command, env = self._manager.read(path.read_bytes())
            return Unit(path, command[: command.index("daemon")], env)
        except (OSError, ValueError, KeyError, ExpatError):
            return Unit(path, [], {})

    def plan(self) -> Plan:
        command = launcher(self._home)
        if reason := self._manager.unavailable(self._home):
            return Plan(None, reason, {}, command)
        return Plan(self._manager.NAME, None, self._files(), command)

    def _files(self, env: dict[str, str] | None = None) -> dict[Path, bytes]:
        env = env or daemon_process.environment(self._caller, session=False)
        spec = Spec(launcher(self._home), env, address.socket_path(self._home))
        return dict(zip(self._manager.paths(self._home), self._manager.render(spec), strict=True))

    def renew(self, folders: bool) -> int | None:
        """Point the service at this installation, and with `folders` at this shell's too.

        It installs no service, and starts a daemon only in place of one. Return that daemon's id.
        """
        if folders:
            daemon_process.remember(self._caller)
        if unit := self.unit():
            for path, data in self._files(None if folders else unit.env).items():
                if _is_ours(path) or not os.path.lexists(path):
                    write_atomically(path, data)
            if self._is_managed():
                self._manager.enable(self._home)
        if daemon_process.pid(self._home) is None:
            return None
        self.stop()
        return self.start()

    def install(self, plan: Plan) -> int:
        """Install the service and return the daemon's id. Restart a daemon only if need be."""
        for path in plan.files:
            if os.path.lexists(path) and not _is_ours(path):
                raise AgentctxError(f"{path} was not written by agentctx. Move it away first.")
        daemon_process.remember(self._caller)
        changed = [write_atomically(path, data) for path, data in plan.files.items()]
        if plan.manager:
            self._manager.enable(self._home)
        if any(changed) or not self.is_in_place(plan):
            self.stop()
        return self.start()

    def files(self) -> dict[Path, bytes]:
        """Return the service's files that we have written."""
        return {
            path: path.read_bytes() for path in filter(_is_ours, self._manager.paths(self._home))
        }

    def is_in_place(self, plan: Plan) -> bool:
        """Return whether this installation's daemon runs as planned, and sees our folders."""
        if not plan.files.items() <= self.files().items() or not daemon_process.pid(self._home):
            return False
        running = daemon_process.inquire(self._caller) or {}
        return bool(running.get("accepted") and running["under"] == (plan.manager or "detached"))

    def replace(self, files: dict[Path, bytes]) -> None:
        """Stop the daemon, and give its service these files."""
        self.stop()
        for path, data in files.items():
            write_atomically(path, data)
        if self._is_managed():
            self._manager.enable(self._home)

    def start(self) -> int:
        with suppress(FileNotFoundError):
            os.unlink(address.stopped_path(self._home))
        failed = None
        if is_new := daemon_process.pid(self._home) is None:
            make_private(self._folders.logs)
            self._errors.write_bytes(b"")
            if self._is_managed():
                self._manager.start(self._home)
            else:
                failed = self._detach().poll
        # A rival that wins the lock makes ours fail, and serves just as well.
        daemon_process.eventually(
            lambda: (
                daemon_process.inquire(self._caller)
                or (failed and failed() and not daemon_process.pid(self._home))
            )
        )
        said = self._errors.read_text(errors="replace").strip() if self._errors.exists() else ""
        if daemon_process.inquire(self._caller) and (pid := daemon_process.pid(self._home)):
            if is_new and self._is_managed() and said.startswith(WAITING):
                raise AgentctxError(said)
            return pid
        why = said[-600:].removeprefix("agentctx: ") or "`agentctx daemon logs` may say why."
        raise AgentctxError(f"The daemon does not answer. {why}\n`agentctx doctor` checks more.")

    def stop(self) -> int | None:
        """Stop the daemon and return its process id. Bridges will not start another."""
        running = daemon_process.pid(self._home)
        make_private(Path(address.run_folder(self._home)))
        Path(address.stopped_path(self._home)).touch()
        if self._is_managed():
            self._manager.stop(self._home)
        return daemon_process.stop(self._home) or running

    def uninstall(self) -> list[Path]:
        """Remove the service, and return the files that were deleted."""
        managed = self._is_managed()
        self.stop()
        if managed:
            self._manager.disable(self._home)
        ours = list(self.files())
        for path in ours:
            for link in [path, *path.parent.glob(f"*.wants/{path.name}")]:
                link.unlink()
        if managed:
            self._manager.forget(self._home)
        return ours

    def history(self) -> list[Path]:
        """Return what a purge removes. Settings stay: on macOS they share the store's folder."""
        store = Path(self._caller.store() or self._folders.store)
        # A variable can name anything, so there the file has to show that it is ours.
        ours = is_store(store) if self._caller.store() else store.is_file()
        endings = ("", "-wal", "-shm", ".lock") if ours else ()
        paths = [*(Path(f"{store}{end}") for end in endings), self._folders.digests]
        paths += [backups_of(store), *store.parent.glob(f"damaged-*/{store.name}*")]
        paths += [self._folders.alerts, self._folders.alerts.with_suffix(".lock")]
        return [path for path in [*paths, self._folders.logs, self._folders.cache] if path.exists()]

    def purge(self) -> None:
        for path in self.history():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()

    def _is_managed(self) -> bool:
        return self.installed is not None and not self._manager.unavailable(self._home)

    def _detach(self) -> "subprocess.Popen[bytes]":
        with self._errors.open("ab") as errors:
            return subprocess.Popen(
                [*launcher(self._home), "daemon", "run", "--under", "detached"],
                env=daemon_process.environment(self._caller, remembered=True),
                stdin=subprocess.DEVNULL,
                stdout=errors,
                stderr=errors,
                cwd="/",
                start_new_session=True,
            )


def _is_ours(path: Path) -> bool:
    try:
        return MARKER.encode() in path.read_bytes()
    except OSError:
        return False
