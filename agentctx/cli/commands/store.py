"""Back up, merge or rescue the store, which is the only copy of old history."""

from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch, progress_bar
from agentctx.cli.fast_parser import Argument
from agentctx.cli.output import Result, confirm, show, warn
from agentctx.core import caller
from agentctx.core.formats import plural, spend
from agentctx.core.text import safe


def backup(
    file: Annotated[str, Argument(metavar="FILE", help="Where to write the copy.")],
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Write a consistent copy of the store as one file. The daemon may go on running."""
    show(dispatch("store_backup", here=True, file=file), as_json, _backed_up)


def merge(
    file: Annotated[str, Argument(metavar="FILE", help="Another machine's store, or a backup.")],
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Add another store's history to this one. Each request counts once."""
    if not (yes or dry_run):
        warn(_merged(dispatch("store_merge", here=True, file=file, dry_run=True)))
        confirm("Merge it?", yes)
    result = dispatch("store_merge", here=True, file=file, dry_run=dry_run)
    show(result, as_json, lambda done: print(safe(_merged(done))))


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
    show(result, as_json, _rescued)


def _backed_up(result: Result) -> None:
    size = f"{result['bytes'] / 1e6:,.1f} MB"
    print(safe(f"Wrote and verified {result['file']}: {_held(result['totals'])} in {size}."))


def _merged(result: Result) -> str:
    change = result["totals"]["requests"] - result["before"]["requests"]
    planned = result["dry_run"]
    if change < 0:
        what = f"{'remove' if planned else 'removed'} {plural(-change, 'request')}, forgotten there"
    else:
        what = f"{'add' if planned else 'added'} {plural(change, 'request')}"
    would, has = ("would ", "would have") if planned else ("", "has")
    return f"Merging {result['file']} {would}{what}. The store {has} {_held(result['totals'])}."


def _rescued(result: Result) -> None:
    first = "the transcripts" if result["set_aside"] else "the store, which is sound"
    print(f"{result['had']:>12,} requests from {first}")
    for source in result["sources"]:
        print(safe(f"{source['added']:>12,} more from {source['path']}"))
    print(f"The store has {_held(result['totals'])}.")
    if result["set_aside"]:
        print(safe(f"The damaged file is kept, unchanged, as {result['set_aside']}"))


def _held(totals: Result) -> str:
    requests = plural(totals["requests"], "request")
    return f"{requests} ({spend(totals)})" if totals["requests"] else requests


VERBS = [backup, merge, rescue]
