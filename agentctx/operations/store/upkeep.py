"""Backs the store up, and merges another store into it."""

import shlex
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agentctx.api.base import Due, NoParams
from agentctx.api.store import (
    BACKUP_DUE,
    DAILY_BACKUP,
    STORE_BACKUP,
    STORE_MERGE,
    Backup,
    FileParams,
    Merged,
)
from agentctx.core import clock, private_output
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.folders import backups_of, is_store
from agentctx.core.projects import storable
from agentctx.core.totals import Totals, add_up
from agentctx.operations.base import Context, handles
from agentctx.store import backups, database, merging, queries, repositories


@handles(STORE_BACKUP)
def store_backup(context: Context, asked: FileParams) -> Backup:
    """Write a consistent, verified copy of the store, with all that is on disk read first."""
    path = Path(context.caller.absolute(asked.file))
    if path.resolve() == context.store.resolve():
        raise UsageError(f"{path} is the store itself. Name another file for its copy.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file in it, such as {path / 'agentctx.db'}.")
    if path.exists() and path.stat().st_size and not is_store(path):
        raise UsageError(f"{path} exists and is no agentctx store. Name a new file.")
    context.catch_up()
    with private_output.file(path):
        backups.write(context.db, path)
    return _backup(context, path)


@handles(BACKUP_DUE)
def backup_due(context: Context, _: NoParams) -> Due:
    """Return whether a day has passed since the last backup, and there is something to keep."""
    ours = (each for each in backups.listed(context.store) if not each.occasion)
    owner, now = backups.owner_of(context.db), clock.now()
    recent = any(each.owner == owner and 0 <= now - each.at < clock.DAY for each in ours)
    return {"due": not recent and not queries.is_empty(context.db)}


@handles(DAILY_BACKUP)
def daily_backup(context: Context, _: NoParams) -> Backup:
    with backups.turn(context.store):
        return _backup(context, backups.keep(context.db, context.store))


def _backup(context: Context, path: Path) -> Backup:
    size = path.stat().st_size
    return {"file": storable(str(path)), "bytes": size, "totals": stored(context.db).plain()}


@handles(STORE_MERGE)
def store_merge(context: Context, asked: FileParams) -> Merged:
    """Add another store's history. A dry run merges into a copy, and so has the same figures."""
    path = Path(context.caller.absolute(asked.file))
    if not path.is_file():
        raise UsageError(f"{path} is not a file. `agentctx store backup FILE` writes one to merge.")
    if path.resolve() == context.store.resolve():
        raise UsageError(f"{path} is the store itself. Name another machine's, or a backup.")
    context.catch_up()
    before = stored(context.db)
    with scratch_beside(context.store) as scratch:
        try:
            merging.copy_for_merging(path, scratch / "other.db")
        except sqlite3.DatabaseError as error:
            raise AgentctxError(
                f"{path} is not a sound agentctx store ({error}). Nothing was changed. "
                f"`agentctx store rescue {shlex.quote(str(path))}` adds what can be read of it."
            ) from error
        if asked.dry_run:
            backups.write(context.db, trial := scratch / "trial.db")
            with database.opened(trial) as db:
                after = add_history(replace(context, store=trial, db=db), scratch / "other.db")
        else:
            after = add_history(context, scratch / "other.db")
    file = storable(str(path))
    return Merged(file=file, dry_run=asked.dry_run, before=before.plain(), totals=after.plain())


def add_history(context: Context, copy: Path) -> Totals:
    """Merge a prepared copy, and return what the store holds afterwards."""
    with context.ingest.turn():
        merging.merge(context.db, copy)
        repositories.keep_up(context.db, context.caller.home)
        context.ingest.recompute()
    return stored(context.db)


def stored(db: database.Store) -> Totals:
    return add_up(row for _, row in queries.usage(db, queries.Scope(), "model"))


@contextmanager
def scratch_beside(store: Path) -> Iterator[Path]:
    """Yield a folder for copies of a store. /tmp may be too small, and may be another disk."""
    with (
        backups.turn(store),
        TemporaryDirectory(prefix=".agentctx-", dir=backups_of(store)) as name,
    ):
        yield Path(name)
