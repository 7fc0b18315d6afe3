"""`audit --layer`: the worst offenders in one class of waste."""

from collections.abc import Callable, Iterator

from agentctx.api.layer import Layer, LayerName, LayerRow
from agentctx.core.formats import count, minute, money, percent, session_name
from agentctx.views import instructions
from agentctx.views.blocks import Block, Gap, Note, Paragraph, Table, Title
from agentctx.views.scope import scope
from agentctx.views.totals import is_priced

SHOWN = 25
MEANINGS: dict[LayerName, str] = {
    "orientation": "Sessions by reads before their first edit.",
    "repeated": "Files read in two or more sessions. Tokens and cost are those of the sessions "
    "that left the file unedited.",
    "redundant": "Lines read again with no edit or compaction between.",
    "carried": "Oversized results. Tokens and cost are those of the part above the threshold, over "
    "all the requests that carried it.",
    "retries": "Failed calls. A retry fails in the same way again, with no edit between.",
    "churn": "Edits to a file beyond the third in one session.",
    "cache": "Requests that paid again for context that had been cached.",
    "startup": "What sessions start with, over all the requests that carried it.",
    "instructions": "The sections of the instruction files that sessions start with, as those "
    "files are today.",
}
# For each field, its column's heading, alignment and text.
_COLUMNS: dict[str, tuple[str, str, Callable[[LayerRow], object]]] = {
    "subject": ("What", "<", lambda row: row["subject"]),
    "file": ("File", "<", lambda row: row["file"]),
    "session": ("Session", "<", lambda row: session_name(row["session"], row["title"])),
    "started": ("Started", "<", lambda row: minute(row["started"])),
    "at": ("When", "<", lambda row: minute(row["at"])[5:]),
    "thread": ("Thread", "<", lambda row: "main" if row["thread"] == "main" else "sub"),
    "cause": ("Likely cause", "<", lambda row: row["cause"]),
    "idle_seconds": ("Idle", ">", lambda row: f"{row['idle_seconds'] // 60}m"),
    "reads_before_first_edit": ("Reads before edit", ">", lambda r: r["reads_before_first_edit"]),
    "edits": ("Edits", ">", lambda row: row["edits"]),
    "pre_edit_share": ("Pre-edit share", ">", lambda row: percent(row["pre_edit_share"])),
    "count": ("Times", ">", lambda row: row["count"]),
    "retries": ("Retries", ">", lambda row: row["retries"]),
    "sessions": ("Sessions", ">", lambda row: row["sessions"]),
    "reads": ("Reads", ">", lambda row: row["reads"]),
    "reference_sessions": ("Unedited", ">", lambda row: row["reference_sessions"]),
    "tokens": ("Tokens", ">", lambda row: count(row["tokens"])),
    "cost_usd": ("Cost", ">", lambda row: money(row["cost_usd"])),
    "extra_usd": ("Extra", ">", lambda row: money(row["extra_usd"])),
}


def layer(result: Layer) -> Iterator[Block]:
    yield Title(f"Layer {result['layer']}: {scope(result['scope'])}")
    yield Note(MEANINGS[result["layer"]])
    yield Gap()
    yield table(result, SHOWN) if result["rows"] else Paragraph("Nothing found.")
    if more := result["rows"][SHOWN:]:
        yield Note(f"... and {len(more):,} more, which --json lists.")
    yield from instructions.notes(result, SHOWN)


def table(result: Layer, limit: int | None = None) -> Table:
    rows, priced = result["rows"][:limit], is_priced(result["totals"])
    if result["layer"] == "instructions":
        return instructions.table(rows, priced)
    fields = [name for name in _COLUMNS if rows and name in rows[0]]
    columns = [_COLUMNS[name] for name in fields if priced or not name.endswith("_usd")]
    return Table(
        [heading for heading, _, _ in columns],
        [[str(cell(row)) for _, _, cell in columns] for row in rows],
        align="".join(side for _, side, _ in columns),
    )
