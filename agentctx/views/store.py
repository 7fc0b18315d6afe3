"""`store backup`, `store merge`, `store rescue` and `forget`."""

from collections.abc import Iterator

from agentctx.api.store import Backup, Forgotten, Merged, Rescued
from agentctx.core.formats import plural, spend
from agentctx.core.totals import PlainTotals
from agentctx.views.blocks import Block, Line


def backup(result: Backup) -> Iterator[Block]:
    size = f"{result['bytes'] / 1e6:,.1f} MB"
    yield Line(f"Wrote and verified {result['file']}: {_held(result['totals'])} in {size}.")


def merged(result: Merged) -> Iterator[Block]:
    change = result["totals"]["requests"] - result["before"]["requests"]
    planned = result["dry_run"]
    if change < 0:
        what = f"{'remove' if planned else 'removed'} {plural(-change, 'request')}, forgotten there"
    else:
        what = f"{'add' if planned else 'added'} {plural(change, 'request')}"
    would, has = ("would ", "would have") if planned else ("", "has")
    yield Line(
        f"Merging {result['file']} {would}{what}. The store {has} {_held(result['totals'])}."
    )


def rescued(result: Rescued) -> Iterator[Block]:
    first = "the transcripts" if result["set_aside"] else "the store, which is sound"
    yield Line(f"{result['had']:>12,} requests from {first}")
    for source in result["sources"]:
        yield Line(f"{source['added']:>12,} more from {source['path']}")
    yield Line(f"The store has {_held(result['totals'])}.")
    if result["set_aside"]:
        yield Line(f"The damaged file is kept, unchanged, as {result['set_aside']}")


def forgotten(result: Forgotten) -> Iterator[Block]:
    verb = "Forgot" if result["forgotten"] else "This would forget"
    what = f"{plural(result['requests'], 'request')} in {plural(result['sessions'], 'session')}"
    yield Line(f"{verb} {what}" + (f" of {result['project']}." if result["project"] else "."))
    removed = "Removed" if result["forgotten"] else "To remove"
    for each in result["files"]:
        yield Line(f"  {removed}, {each['kind']}: {each['path']}")
    if any(each["kind"] == "record of a fix" for each in result["files"]):
        yield Line(
            "A fix stays applied, and without its record `agentctx fix undo` cannot take it back."
        )


def _held(totals: PlainTotals) -> str:
    requests = plural(totals["requests"], "request")
    return f"{requests} ({spend(totals)})" if totals["requests"] else requests
