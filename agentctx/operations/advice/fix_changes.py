"""For each kind of fix, the change that applies it and the one that undoes it."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from agentctx.api.context import InRepo, SetupParams
from agentctx.client import daemon_process
from agentctx.connect import agents, user_files
from agentctx.connect.registration import Registration
from agentctx.core.errors import AgentctxError
from agentctx.operations.base import Context
from agentctx.operations.context import gotchas, init
from agentctx.remedies import backups, settings_file
from agentctx.remedies.offer import Applied, Backup, Offer
from agentctx.service.spec import launcher


class PlannedEdit(NamedTuple):
    path: str
    diff: list[str]
    make: Callable[[], object]
    backup: Backup | None = None


def applying(context: Context, project: str, offer: Offer) -> PlannedEdit:
    if offer.kind == "readers":
        return _connecting(context)
    if offer.kind == "context":
        plan = init.plan_init(context, InRepo(project))
        diff = [f"+ {plan['folder']}/", *(f"+ {hook['path']}" for hook in plan["hooks"])]
        return PlannedEdit(project, diff, partial(init.init, context, InRepo(project)))
    if offer.setting:
        path = settings_file.place(project)
        backup = settings_file.planned(path, offer.setting)
        diff = settings_file.difference(path, offer.setting, backup.before, backup.after)
        return PlannedEdit(str(path), diff, partial(settings_file.save, backup), backup)
    path, text = gotchas.entry_for(context, offer.lesson, project)
    backup = backups.with_addition(path, text)
    diff = [f"+ {line}" for line in text.strip().splitlines()]
    return PlannedEdit(str(path), diff, partial(user_files.write, path, backup.after), backup)


def rebased(other: Applied, undone: Applied) -> Applied:
    """A later fix's record, as if the undone one had never been applied before it."""
    theirs, ours, setting = other.backup, undone.backup, undone.offer.setting
    if not (theirs and ours) or theirs.path != ours.path or other.at < undone.at:
        return other
    try:
        before, after = (
            settings_file.reverted(ours, data, setting)
            if setting
            else backups.without_addition(ours, data)
            for data in (theirs.before, theirs.after)
        )
    except AgentctxError:
        return other
    made = theirs.made_folder or ours.made_folder
    return replace(other, backup=Backup(theirs.path, before, after or b"", made))


def undoing(context: Context, applied: Applied) -> PlannedEdit:
    offer, backup, project = applied.offer, applied.backup, applied.project
    if backup is None:
        diff = ["- agentctx's git hooks. The context folder stays, as it may hold your notes."]
        return PlannedEdit(project, diff, partial(init.withdraw, context, SetupParams(project)))
    if offer.kind == "readers":
        return _disconnecting(context, backup)
    path = Path(backup.path)
    if not Path(project).is_dir():
        left = f"`{'.'.join(offer.setting.path)}`" if offer.setting else "the entry"
        context.warnings.append(
            f"{project} is gone, so only the follow-up ends. If the project has moved, take {left} "
            f"out of its {path.name} yourself."
        )
    now = user_files.read(path)
    if offer.setting:
        wanted = settings_file.reverted(backup, now, offer.setting)
        diff = settings_file.difference(path, offer.setting, now, wanted)
    else:
        wanted = backups.without_addition(backup, now)
        diff = [f"- {line}" for line in backups.addition(backup).strip().splitlines()]
    if wanted == now:
        return PlannedEdit(str(path), [], lambda: None)
    return PlannedEdit(str(path), diff, partial(backups.put_back, backup, wanted))


def _registration(context: Context, path: str | None = None) -> Registration:
    """The one that `agentctx connect claude` makes, with the same undo record."""
    config = agents.configs(context.caller)["claude"]
    records = agents.records(context.caller.home)
    return Registration(config._replace(path=Path(path or config.path)), records)


def _connecting(context: Context) -> PlannedEdit:
    entry, command = _registration(context), launcher(context.caller.home)
    wanted = json.dumps(entry.wanted(command), ensure_ascii=False)

    def connect() -> None:
        daemon_process.remember(context.caller, replace=False)
        entry.connect(command)

    backup = Backup(str(entry.path), None, wanted.encode())  # Of the entry: the file has logins.
    return PlannedEdit(backup.path, [f"+ {entry.label}: {wanted}"], connect, backup)


def _disconnecting(context: Context, backup: Backup) -> PlannedEdit:
    entry = _registration(context, backup.path)
    if (current := entry.current()) is None:
        return PlannedEdit(backup.path, [], lambda: None)
    if current != json.loads(backup.after):
        remedy = "Run `agentctx disconnect claude` to remove it anyway, then undo again."
        why = f"has had `{entry.label}` changed since the fix"
        raise user_files.refusal(entry.path, why, remedy)
    return PlannedEdit(backup.path, [f"- {entry.label}: {backup.after.decode()}"], entry.disconnect)
