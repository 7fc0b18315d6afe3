"""For each kind of fix, the change that applies it and the one that undoes it."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from agentctx.advice import appending
from agentctx.advice.edits import Edits
from agentctx.advice.instructions import moving, restoring
from agentctx.advice.records import Applied, Backup
from agentctx.api.context import InRepo, SetupParams
from agentctx.client import daemon_process
from agentctx.connect import agents, leftovers, settings_file, user_files
from agentctx.connect.registration import Registration
from agentctx.core.errors import AgentctxError
from agentctx.operations.base import Context
from agentctx.operations.context import gotchas, init
from agentctx.service.spec import launcher

Shown = tuple[str, list[str]]  # A path, and a diff.


class Changes:
    """Works out changes without making them. `make` then makes them all."""

    def __init__(self, context: Context) -> None:
        self._context, self._edits = context, Edits()
        self._steps: list[Callable[[], object]] = []  # Those that are no edit of one file.

    def make(self) -> None:
        self._edits.make()
        for step in self._steps:
            step()

    def apply(self, applied: Applied, file: str) -> Shown:
        """Add the fix's change, and put its backup in the record."""
        context, offer, project, edits = self._context, applied.offer, applied.project, self._edits
        if offer.kind == "readers":
            return self._connect(applied)
        if offer.kind == "move":
            applied.checkout, applied.backups = file, moving.apply(edits, Path(file), offer.moves)
            return file, moving.difference(Path(file), applied.backups)
        if offer.kind == "context":
            plan = init.plan_init(context, InRepo(project))
            self._steps.append(partial(init.init, context, InRepo(project)))
            return project, [f"+ {plan['folder']}/", *(f"+ {h['path']}" for h in plan["hooks"])]
        if offer.kind == "gotcha":
            path, text = gotchas.entry_for(context, offer.lesson, project)
            applied.backup = edits.change(
                path, appending.with_addition(path, edits.read(path), text)
            )
            return str(path), [f"+ {line}" for line in text.strip().splitlines()]
        before = edits.read(path := Path(file))
        applied.backup = edits.change(path, settings_file.applied(path, before, offer.settings))
        return file, settings_file.difference(path, before, applied.backup.after, offer.settings)

    def undo(self, applied: Applied) -> Shown:
        context, backup, project = self._context, applied.backup, applied.project
        if applied.offer.kind == "move":
            if not os.path.isdir(applied.checkout):
                context.warn(f"{applied.checkout} is gone, so only the follow-up ends.")
                return applied.checkout, []
            return applied.checkout, restoring.undo(self._edits, applied)
        if backup is None:
            self._steps.append(partial(init.withdraw, context, SetupParams(project)))
            return project, ["- agentctx's git hooks. The context folder stays, with your notes."]
        if applied.offer.kind == "readers":
            return self._disconnect(applied, backup)
        path, settings = Path(backup.path), applied.offer.settings
        if project and not Path(project).is_dir():
            left = f"`{'.'.join(settings[0].path)}`" if settings else "the entry"
            context.warn(
                f"{project} is gone, so only the follow-up ends. If the project has moved, take "
                f"{left} out of its {path.name} yourself."
            )
        now = self._edits.read(path)
        wanted = _without(applied, backup, now)
        if settings:
            records, origin = agents.records(context.caller.home), _origin(backup)
            wanted = leftovers.settled(records, path, wanted, origin)
            self._steps.append(partial(leftovers.hand_over, records, path, origin))
        if wanted == now:
            return backup.path, []
        self._edits.restore(backup, wanted)
        if settings:
            return backup.path, settings_file.difference(path, now, wanted, settings)
        return backup.path, [
            f"- {line}" for line in appending.addition(backup).strip().splitlines()
        ]

    def _registration(self, agent: str, path: str | None = None) -> Registration:
        """Return the entry that `agentctx connect` makes, with the same undo record."""
        config, home = agents.configs(self._context.caller)[agent], self._context.caller.home
        return Registration(config._replace(path=Path(path or config.path)), agents.records(home))

    def _connect(self, applied: Applied) -> Shown:
        caller, entry = self._context.caller, self._registration(applied.offer.agent)
        wanted = json.dumps(entry.wanted(command := launcher(caller.home)), ensure_ascii=False)
        self._steps.append(partial(daemon_process.remember, caller, replace=False))
        self._steps.append(partial(entry.connect, command))
        # Only the entry is kept, as the file has logins.
        applied.backup = Backup(str(entry.path), None, wanted.encode())
        return str(entry.path), [f"+ {entry.label}: {wanted}"]

    def _disconnect(self, applied: Applied, backup: Backup) -> Shown:
        entry = self._registration(agent := applied.offer.agent, backup.path)
        if (current := entry.current()) is None:
            return backup.path, []
        if current != json.loads(backup.after):
            remedy = f"Run `agentctx disconnect {agent}` to remove it anyway, then undo again."
            why = f"has had `{entry.label}` changed since the fix"
            raise user_files.refusal(entry.path, why, remedy)
        self._steps.append(entry.disconnect)
        return backup.path, [f"- {entry.label}: {backup.after.decode()}"]


def rebased(other: Applied, undone: Applied) -> Applied:
    """Return a later fix's record, as if the undone one had never been applied before it."""
    theirs, ours = other.backup, undone.backup
    is_later = (other.at, other.order) >= (undone.at, undone.order)
    if not (theirs and ours and theirs.path == ours.path and is_later):
        return other
    try:
        before, after = (_without(undone, ours, data) for data in (theirs.before, theirs.after))
    except AgentctxError:
        return other
    made, above = theirs.made_folder or ours.made_folder, max(theirs.made_above, ours.made_above)
    return replace(other, backup=Backup(theirs.path, before, after or b"", made, above))


def _origin(backup: Backup) -> leftovers.Origin:
    path = Path(backup.path)
    folders = path.parents[: 1 + backup.made_above] if backup.made_folder else ()
    made = [path, *folders] if backup.before is None else []
    return leftovers.Origin(made, leftovers.blank(backup.before))


def _without(applied: Applied, backup: Backup, data: bytes | None) -> bytes | None:
    """Return a file's contents less the fix."""
    if settings := applied.offer.settings:
        return settings_file.reverted(
            Path(backup.path), backup.before, backup.after, data, settings
        )
    return appending.without_addition(backup, data)
