"""Builds a sound store from a damaged one, its backups and the transcripts."""

import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import mkdtemp

from agentctx.api.store import Rescued, RescuedSource
from agentctx.core import locks, settings_loading
from agentctx.core.caller import MEMORY, Caller
from agentctx.core.errors import UsageError
from agentctx.core.folders import APPLICATION_ID, Folders
from agentctx.core.projects import storable
from agentctx.ingest.catchup import Progress
from agentctx.operations import base as contexts
from agentctx.operations.base import Context
from agentctx.operations.store.upkeep import add_history, scratch_beside, stored
from agentctx.store import backups, database, merging, salvage, titles
from agentctx.store.migrations import STEPS


def rescue_store(
    caller: Caller, folders: Folders, progress: Progress, file: str | None = None
) -> Rescued:
    """Mend the store if it is damaged, and add to it all history that its copies or `file` hold.

    This is no `Op` and takes no `Context`, as a damaged store cannot be opened.
    """
    if caller.store() == MEMORY:
        raise UsageError("AGENTCTX_AUDIT_DB keeps no store, so there is none to rescue. Unset it.")
    store = Path(caller.store() or folders.store).resolve()
    named = [] if file is None else [Path(caller.absolute(file))]
    if named and not named[0].is_file():
        raise UsageError(f"{named[0]} is not a file. Name a damaged store, or an SQL dump of one.")
    copies = [*(each.path for each in backups.listed(store)), *backups.set_aside(store)]
    if _is_sound(store):
        with (
            contexts.opened(caller, folders, progress) as context,
            scratch_beside(store) as scratch,
        ):
            return _gather(context, named or copies, scratch)
    with scratch_beside(store) as scratch:
        with database.opened(new := scratch / "new.db") as db:
            chosen = settings_loading.load(folders.settings, caller)
            if not chosen.titles:
                titles.turn_off(db, new, folders)
            context = Context(caller, folders, chosen, new, db, progress)
            result = _gather(context, [*copies, *named, store], scratch)
        with locks.holding(f"{store}.lock"):
            return result | {"set_aside": storable(str(_swap(store, new)))}


def _is_sound(store: Path) -> bool:
    """Return whether the store can be opened as it is. Raise if it is not ours to replace."""
    if not store.exists() or database.was_emptied(store):
        return not store.exists()
    how = "mode=ro" if os.path.exists(f"{store}-wal") else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{store.as_uri()}?{how}", uri=True)) as db:
            query = "SELECT * FROM pragma_user_version, pragma_application_id"
            version, owner = db.execute(query).fetchone()
            if owner != APPLICATION_ID:
                # Another program's is refused when it is opened.
                return bool(owner) or not database.has_our_tables(db)
            if version <= len(STEPS):
                backups.verify(db)
            return True
    except sqlite3.DatabaseError:
        return False


def _gather(context: Context, sources: list[Path], scratch: Path) -> Rescued:
    """Add each source's history, after the transcripts, so that it adds only what they lack."""
    context.catch_up()
    totals, found = stored(context.db), list[RescuedSource]()
    from_transcripts = totals.requests
    for index, source in enumerate(sources):
        copy = scratch / f"{index}.db"
        try:
            merging.copy_for_merging(source, copy)
        except sqlite3.DatabaseError:
            salvage.salvage(source, copy := scratch / f"{index}-salvaged.db")
        before, totals = totals, add_history(context, copy)
        found.append({"path": storable(str(source)), "added": totals.requests - before.requests})
        copy.unlink()
    return {"had": from_transcripts, "sources": found, "totals": totals.plain(), "set_aside": None}


def _swap(store: Path, new: Path) -> Path:
    """Put the new store in place, and return where the damaged one now is, byte for byte.

    At every moment the store's path holds one of the two, so no process starts an empty one.
    """
    aside = Path(mkdtemp(prefix=f"damaged-{time.strftime('%Y%m%d-%H%M%S')}-", dir=store.parent))
    for ending in ("", "-wal"):
        with suppress(FileNotFoundError):
            shutil.copy2(f"{store}{ending}", aside)
    for path in [*aside.iterdir(), new]:
        with path.open("rb") as file:
            os.fsync(file.fileno())
    for ending in ("-wal", "-shm"):
        Path(f"{store}{ending}").unlink(missing_ok=True)
    os.replace(new, store)
    return aside / store.name
