"""Sets up the daemon and every agent at once, and keeps a record by which just that is undone."""

from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from agentctx.api.setup import DaemonChange
from agentctx.client import daemon_process
from agentctx.connect import agents, leftovers, parts, plan
from agentctx.connect.plan import Step, Wishes
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import Folders, make_private
from agentctx.service.control import Control


class DaemonBefore(Struct):
    was_running: bool
    files: dict[str, bytes]  # Of a service that was installed already.
    made: list[str]  # Folders for the service's files.


class Record(Struct):
    """What stood before the first `setup` that changed each thing."""

    # For each file and each entry in it, the launcher that it had; none if we added the entry.
    entries: dict[str, dict[str, list[str]]] = {}
    daemon: DaemonBefore | None = None


class Change(ABC):
    """What `setup` or its undo would do."""

    steps: list[Step]
    daemon: DaemonChange

    def __init__(self, caller: Caller, folders: Folders) -> None:
        self._caller, self._control = caller, Control(caller, folders)
        self._file = agents.records(caller.home) / "setup.json"
        self.left_alone: list[str] = []
        try:
            self._record = msgspec.json.decode(self._file.read_bytes(), type=Record)
        except FileNotFoundError:
            self._record = Record()
        except msgspec.DecodeError as error:
            raise AgentctxError(
                f"{self._file} is damaged ({error}). Delete it. `agentctx disconnect all` and "
                "`agentctx daemon uninstall` work without it."
            ) from error

    @property
    def is_pending(self) -> bool:
        return self.daemon["needed"] or any(step.is_pending for step in self.steps)

    @property
    def errors(self) -> list[str]:
        errors = [self.daemon.get("error"), *(step.error for step in self.steps)]
        return list(dict.fromkeys(filter(None, errors)))

    @abstractmethod
    def carry_out(self) -> None:
        """Make every change that can be made. One that fails keeps its error."""

    def _save(self) -> None:
        if self._record != Record():
            make_private(self._file.parent)
            write_atomically(self._file, msgspec.json.encode(self._record), 0o600)
            return
        with suppress(OSError):
            self._file.unlink()
            self._file.parent.rmdir()


class Setup(Change):
    def __init__(self, caller: Caller, folders: Folders) -> None:
        super().__init__(caller, folders)
        self._service = service = self._control.plan()
        self.daemon = DaemonChange(
            needed=not self._control.is_in_place(service),
            changed=False,
            manager=service.manager,
            files=list(map(str, service.files)),
        )
        wishes = Wishes(parts=("statusline", "guard", "skill"))
        self.steps = []
        for step in plan.steps("all", caller, service.launcher, wishes):
            if step.is_users:
                self.left_alone.append(step.part)
            else:
                self.steps.append(step)

    def carry_out(self) -> None:
        for step in (step for step in self.steps if step.is_pending):
            in_file = self._record.entries.setdefault(str(step.entry.path), {})
            name, launcher = _name(step.agent, step.entry), step.entry.launcher()
            if not launcher or name not in in_file:
                in_file[name] = launcher
        self._save()  # First, so that no change is ever without its undo.
        daemon_process.remember(self._caller, replace=False)
        plan.carry_out(self.steps)
        if self.daemon["needed"]:
            try:
                self._install()
                self.daemon["changed"] = True
            except (AgentctxError, OSError) as error:
                self.daemon["error"] = str(error)

    def _install(self) -> None:
        control, is_running = self._control, daemon_process.pid(self._caller.home) is not None
        files = {str(path): data for path, data in control.files().items()}
        before = self._record.daemon = self._record.daemon or DaemonBefore(is_running, files, [])
        self._save()
        folders = self._service_folders()
        try:
            control.install(self._service)
        finally:
            before.made += map(str, self._service_folders() - folders)
            self._save()

    def _service_folders(self) -> set[Path]:
        """Return the folders above the service's files and beside them, which hold its links."""
        files = self._service.files
        near = (each for file in files for each in (*file.parents, *file.parent.glob("*")))
        return set(filter(Path.is_dir, near))


class Undo(Change):
    def __init__(self, caller: Caller, folders: Folders) -> None:
        super().__init__(caller, folders)
        before, control = self._record.daemon, self._control
        is_needed = False
        if before and control.installed:
            is_needed = before.files != {str(path): data for path, data in control.files().items()}
        elif before and not before.was_running:
            is_needed = daemon_process.pid(caller.home) is not None
        files = list(map(str, control.files()))
        self.daemon = DaemonChange(
            needed=is_needed, changed=False, manager=control.installed, files=files
        )
        self.steps, self._seen = [], set[str]()
        for agent in agents.configs(caller):
            for part, entries in parts.of_agent(agent, caller):
                for entry in entries:
                    self._seen.add(path := str(entry.path))
                    launcher = self._record.entries.get(path, {}).get(_name(agent, entry))
                    if launcher is not None:
                        self._add(Step(agent, part, entry, launcher))

    @property
    def errors(self) -> list[str]:
        return super().errors + [
            f"Setup also changed {path}. Run `agentctx setup --undo` again with the variables that "
            "put the agent's files there."
            for path in self._record.entries.keys() - self._seen
            if Path(path).exists()
        ]

    def _add(self, step: Step) -> None:
        """Keep the step, unless the user has removed its entry or made it their own."""
        with suppress(AgentctxError):
            if not (step.entry.is_mentioned() and step.entry.launcher()):
                self.left_alone += [step.part] if step.is_users else []
                return
        self.steps.append(step)

    def carry_out(self) -> None:
        record = self._record
        if record.daemon:
            try:
                self._restore(before := record.daemon)
                record.daemon = None
                if before.was_running and self.daemon["changed"]:
                    self._start_again()
            except (AgentctxError, OSError) as error:
                self.daemon["error"] = str(error)
        plan.carry_out(self.steps)
        done = self._seen - {str(step.entry.path) for step in self.steps if step.error}
        record.entries = {
            path: entries
            for path, entries in record.entries.items()
            if path not in done and Path(path).exists()
        }
        self._save()

    def _start_again(self) -> None:
        try:
            self._control.start()
        except AgentctxError as error:
            raise AgentctxError(
                "The daemon is set up as it was before, but did not start. An older release cannot "
                "read a store that this one has used: `agentctx daemon install` runs this one."
            ) from error

    def _restore(self, before: DaemonBefore) -> None:
        if self.daemon["needed"]:
            if before.files:
                self._control.replace({Path(path): data for path, data in before.files.items()})
            else:
                self._control.uninstall()
            self.daemon["changed"] = True
        origin = leftovers.Origin(list(map(Path, before.made)))
        for folder in sorted(origin.made, reverse=True):
            leftovers.hand_over(self._file.parent, folder, origin)


def _name(agent: str, entry: parts.Piece) -> str:
    return f"{agent} {entry.label}"
