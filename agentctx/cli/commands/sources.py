"""`agentctx sources`"""

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.output import Result, reasons, show
from agentctx.core.text import safe


def sources(reingest: options.Reingest = False, as_json: options.Json = False) -> None:
    """Where transcripts are read from, and what had to be skipped."""
    result = dispatch("sources", reingest=reingest)
    result |= result.pop("ingest")
    show(result, as_json, _view)


def _view(result: Result) -> None:
    from agentctx.cli.views.screen import Screen

    screen = Screen()
    rows = [
        [root["agent"], root["path"], f"{root['transcripts']:,}", f"{root['bytes'] / 1e6:,.1f}"]
        if root["exists"]
        else [root["agent"], root["path"], "absent", ""]
        for root in result["roots"]
    ]
    screen.table(["Agent", "Place", "Files", "MB"], rows, align="<<>>", flexible=1)
    print(f"\nStore:    {safe(result['store'])}\nSettings: {safe(result['settings'])}")
    skipped = result["skipped"]
    if skipped["files"]:
        screen.heading(f"Skipped: {reasons(skipped['reasons'])}")
    for file in skipped["files"]:
        print(safe(file["path"]))
        screen.say(file["error"] or reasons(file["reasons"]), indent=2)
    if more := skipped["file_count"] - len(skipped["files"]):
        screen.say(f"... and {more:,} more files.")
