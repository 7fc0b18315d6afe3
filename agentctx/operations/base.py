"""What every operation works with: the caller, the settings and the open store."""

import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from agentctx.api.base import IngestReport, Op, P, R
from agentctx.core import clock, settings, settings_loading, stamps
from agentctx.core.caller import MEMORY, Caller
from agentctx.core.errors import UsageError
from agentctx.core.folders import Folders, backups_of
from agentctx.core.memo import Memo
from agentctx.core.prices import NONE, PriceTable
from agentctx.core.projects import Place, place, storable
from agentctx.ingest import discovery
from agentctx.ingest.catchup import Ingest, Progress
from agentctx.operations import older_daemon, status_readings
from agentctx.store import (
    backups,
    database,
    learned_prices,
    queries,
    read_offsets,
    remasking,
    repositories,
    rollups,
    titles,
    unchanged,
)

T = TypeVar("T")

HANDLERS: dict[str, tuple[Op[Any, Any], Callable[..., Any]]] = {}  # Of the modules imported so far.


@dataclass
class Context:
    caller: Caller
    folders: Folders
    settings: settings.Settings
    store: Path
    db: database.Store
    progress: Progress
    at_end: ExitStack = field(default_factory=ExitStack)  # `opened` closes it.
    warnings: list[str] = field(default_factory=list)  # They reach the result as `notices`.
    hurried: bool = False  # An agent is waiting, and a daemon does the long reads.
    client: str = ""  # The name that the asking agent gives itself over MCP.
    _opened_at: int = field(default_factory=stamps.now)
    _scan: discovery.Scan | None = None  # Taken for the next `catch_up`.

    @cached_property
    def zone(self) -> tzinfo:
        return clock.zone(self.settings.timezone, self.caller.env.get("TZ"))

    @cached_property
    def prices(self) -> PriceTable:
        table = PriceTable(self.settings, settings_loading.overrides(self.caller))
        table.learn(learned_prices.load(self.db))
        return table

    @cached_property
    def roots(self) -> list[discovery.Root]:
        return discovery.transcript_roots(self.caller, self.settings)

    @cached_property
    def ingest(self) -> Ingest:
        # What is stored never depends on one caller's environment.
        listed = self.prices if self.prices.overrides == NONE else PriceTable(self.settings)
        return Ingest(self.db, self.store, listed, self.caller.home, self.progress)

    def warn(self, notice: str) -> None:
        if notice not in self.warnings:
            self.warnings.append(notice)

    def remembered(self, memo: Memo[T], key: Hashable, work: Callable[[], T]) -> T:
        """Return what `work` reads of the store, which is asked again only after a change."""
        return unchanged.answer(self.db, memo, key, work, self.prices.overrides, self._opened_at)

    def here(self) -> Place:
        return self._place(self.caller.cwd)

    def place(self, path: str) -> Place:
        """Return the project of a folder.

        A path that is gone must be one that sessions ran in: a typo is not the folder above.
        """
        if os.path.isdir(absolute := self.caller.absolute(path)):
            return self._place(absolute)
        if (known := queries.place_at(self.db, storable(absolute))) is None:
            raise UsageError(
                f"{path} is not a folder, and no session ran there. "
                "`agentctx usage --by project` lists the projects."
            )
        return known

    def _place(self, folder: str) -> Place:
        found = Place(*map(storable, place(folder, self.caller.home)))
        # A checkout that was moved here has its history before any session has run in it.
        busy = self.hurried or self.db.in_transaction or isinstance(self.db, database.ReadOnly)
        if not busy and repositories.keep_up(self.db, self.caller.home, found.project):
            self.ingest.recompute()
        return found

    def ingest_progress(self) -> float | None:
        """Return progress from 0 to 1 if a long ingest would block an MCP call, else None.

        After None, the caller should catch up.
        """
        if not self.hurried or isinstance(self.db, database.ReadOnly):
            return None
        if (share := self.ingest.under_way()) is not None:
            return 0.0 if read_offsets.has_skims(self.db) else share
        self._scan = discovery.scan(self.roots)
        left = self.ingest.backlog(self._scan)
        return 1 - left / sum(each.size for each in self._scan.files.values()) if left else None

    def catch_up(self, again: bool = False, skim_before: int = 0) -> IngestReport:
        """Read what is new on disk, and return what a report should say about its input.

        With `skim_before`, usage may be all that is stored of older files. See `skims.py`.
        """
        scan, self._scan = self._scan or discovery.scan(self.roots), None
        if again or not isinstance(self.db, database.ReadOnly):
            repositories.keep_up(self.db, self.caller.home)
            with titles.restoring(self.db, self.settings.titles) as lacks_titles:
                self.ingest.catch_up(scan, again=again or lacks_titles, skim_before=skim_before)
            self.prices.learn(self.ingest.prices.learned)
            status_readings.keep_waiting(self.db, self.store)
        else:
            self.warn(f"This may not be up to date. {database.read_only(self.store)}")
        if backups.of_other_stores(self.db, self.store):
            self.warn(
                "The store was started anew, and older history is only in its backups. Run "
                f"`agentctx store rescue` to add it, or delete {backups_of(self.store)}."
            )
        if self.prices.overrides != NONE:
            rollups.shadow(self.db, self.prices)
        report: IngestReport = {
            "transcripts": len(scan.files),
            "skipped": read_offsets.skips(self.db, scan.closed),
        }
        if not scan.files and queries.is_empty(self.db):
            report["looked_in"] = [storable(root.path) for root in self.roots]
        return report


def handles(op: Op[P, R]) -> Callable[[Callable[[Context, P], R]], Callable[[Context, P], R]]:
    """Mark a function as the one that carries the operation out. mypy holds it to the types."""

    def register(handler: Callable[[Context, P], R]) -> Callable[[Context, P], R]:
        HANDLERS[op.name] = op, handler
        return handler

    return register


def unwatched(done: int, total: int) -> None:
    """Progress that nobody is looking at."""


@contextmanager
def opened(caller: Caller, folders: Folders, progress: Progress = unwatched) -> Iterator[Context]:
    loaded = settings_loading.load(folders.settings, caller)
    with ExitStack() as stack:
        store = Path(caller.store() or folders.store)
        if caller.store() == MEMORY:
            import tempfile

            store = Path(stack.enter_context(tempfile.TemporaryDirectory()), "store.db")
        is_upgrade = False

        def may_migrate(format: int) -> None:
            nonlocal is_upgrade
            older_daemon.make_way(caller, folders, store, format)
            is_upgrade = True

        db = stack.enter_context(database.opened(store, may_migrate))
        if is_upgrade:
            from agentctx.operations import older_tasks

            older_tasks.protect(db, caller, loaded, folders)
        remasking.bring_up_to_date(db, store, folders)
        if not loaded.titles:
            titles.turn_off(db, store, folders)
        yield Context(caller, folders, loaded, store, db, progress, stack)
