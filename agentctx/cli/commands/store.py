"""Back up, merge or rescue the store, which is the only copy of old history."""

from typing import Annotated

from agentctx.api.store import STORE_BACKUP, STORE_MERGE, FileParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform, progress_bar
from agentctx.cli.fast_parser import Argument
from agentctx.cli.output import confirm, present, warn_blocks
from agentctx.core import caller
from agentctx.views import store as views


def backup(
    file: Annotated[str, Argument(metavar="FILE", help="Where to write the copy.")],
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Write a consistent copy of the store as one file. The daemon may go on running."""
    present(perform(STORE_BACKUP, FileParams(file)), as_json, views.backup)


def merge(
    file: Annotated[str, Argument(metavar="FILE", help="Another machine's store, or a backup.")],
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Add another store's history to this one. Each request counts once."""
    if not (yes or dry_run):
        warn_blocks(views.merged(perform(STORE_MERGE, FileParams(file, dry_run=True))))
        confirm("Merge it?", yes)
    present(perform(STORE_MERGE, FileParams(file, dry_run)), as_json, views.merged)


def rescue(
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="A damaged store elsewhere, or an SQL dump.")
    ] = None,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Get back all that can be read of a damaged store and its backups. No file is lost."""
    from agentctx.core.folders import user_folders
    from agentctx.operations.store.rescue import rescue_store

    confirm("Add what can be read to the store, and replace the store if it is damaged?", yes)
    with progress_bar() as progress:
        result = rescue_store(caller.current(), user_folders(), progress, file)
    present(result, as_json, views.rescued)


VERBS = [backup, merge, rescue]
