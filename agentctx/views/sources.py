"""`sources`: each agent's folders, and what had to be skipped in them."""

from collections.abc import Iterator

from agentctx.api.sources import Sources
from agentctx.views.blocks import Block, Gap, Heading, Line, Note, Paragraph, Table


def sources(result: Sources) -> Iterator[Block]:
    rows = [
        [root["agent"], root["path"], f"{root['transcripts']:,}", f"{root['bytes'] / 1e6:,.1f}"]
        if root["exists"]
        else [root["agent"], root["path"], "absent", ""]
        for root in result["roots"]
    ]
    yield Table(["Agent", "Place", "Files", "MB"], rows, align="<<>>", flexible=1)
    yield Gap()
    yield Line(f"Store:    {result['store']}")
    yield Line(f"Settings: {result['settings']}")
    yield from (Note(each["note"]) for each in result["not_recorded"])
    skipped = result["skipped"]
    if skipped["files"]:
        yield Heading(f"Skipped: {reasons(skipped['reasons'])}")
    for file in skipped["files"]:
        yield Line(file["path"])
        yield Paragraph(file["error"] or reasons(file["reasons"]), indent=2)
    if more := skipped["file_count"] - len(skipped["files"]):
        yield Paragraph(f"... and {more:,} more files.")


def reasons(counts: dict[str, int]) -> str:
    """Return the most frequent reasons for skipping, each with its count."""
    ranked = sorted(counts.items(), key=lambda item: -item[1])
    more = [f"{len(ranked) - 4} other kinds"] if len(ranked) > 4 else []
    return ", ".join([*(f"{reason} ({count:,})" for reason, count in ranked[:4]), *more])
