"""`audit --layer instructions`: what each section of the instruction files costs."""

from collections.abc import Iterator
from datetime import date

from agentctx.api.fix import MOVE
from agentctx.api.layer import Layer, LayerRow, Verdict
from agentctx.core.formats import count, money, percent, plural, shorten
from agentctx.views.blocks import Block, Gap, Note, Paragraph, Table
from agentctx.views.totals import is_priced

VERDICTS: dict[Verdict, str] = {
    "move": "it can be loaded on demand, but for any order in it",
    "moved": "only its pointer is left",
    "general": "it is not about particular files",
    "rule": "it gives orders or warnings, which may be needed before any file is read",
    "language": "orders are recognised only in English",
    "in use": "over a fifth of the sessions touch its files",
    "small": "fetching it when it is needed could cost as much as moving it saves",
    "early": "it takes ten sessions to tell what is rare",
    "document": "its file is written for people too",
    "managed": "a program writes it",
    "tied": "an import, a link or a tag ties it to its file",
    "encoding": "its file is not saved as UTF-8",
    "personal": "git ignores its file, and a move would share it",
    "nowhere": "your agents have no place, open to git, that would load it rarely",
    "outside": "its file is not in the project's git repository",
}


def table(rows: list[LayerRow], priced: bool) -> Table:
    return Table(
        ["Where", "Section", "Tokens", "A month", "About", "Used", "Verdict"],
        [
            [
                shorten(f"{row['file']}:{row['line']}", 24),
                shorten(row["section"] or "(before the first heading)", 40),
                count(row["tokens"]),
                money(row["month_usd"]) if priced else "n/a",
                _about(row["paths"]),
                percent(row["touched_share"]) if row["paths"] else "",
                row["verdict"],
            ]
            for row in rows
        ],
        align="<<>><><",
        flexible=1,
    )


def pace(result: Layer) -> Iterator[str]:
    """Yield sentences on the sum, and on how a month is derived."""
    if not ((month := result.get("month")) and (rows := result["rows"])):
        return
    if is_priced(result["totals"]):
        share = sum(row["cost_usd"] for row in rows) / (result["totals"]["cost_usd"] or 1)
        yield (
            f"Together: {count(sum(row['tokens'] for row in rows))} tokens, and about "
            f"{money(sum(row['month_usd'] for row in rows))} a month, {percent(share)} of the bill."
        )
    days = (date.fromisoformat(month["until"]) - date.fromisoformat(month["since"])).days + 1
    short = f", counted as {month['days']}" if days < month["days"] else ""
    yield (
        f"A month is 30 days at the pace of the {plural(days, 'day')} from the first session to "
        f"the last ({month['since']} to {month['until']}{short}), replayed as your agents run now."
    )


def notes(result: Layer, shown: int) -> Iterator[Block]:
    """Yield what follows the table, which has that many rows. Other layers have nothing."""
    if result.get("month") and not result["rows"]:
        yield Note("The agents of these sessions would load no file such as CLAUDE.md today.")
    if not (said := " ".join(pace(result))):
        return
    yield Gap()
    yield Paragraph(said)
    used = {row["verdict"] for row in result["rows"][:shown]}
    yield Gap()
    yield Note("Used: the share of sessions that touched the files which a section is about.")
    yield from (Note(f"{name}: {why}.") for name, why in VERDICTS.items() if name in used)
    if moving := [row["tokens"] for row in result["rows"] if row["verdict"] == "move"]:
        where = "" if result["scope"]["project"] else " in each project"
        yield Gap()
        yield Paragraph(
            f"Sections of {count(sum(moving))} tokens can move. With the same period{where}, "
            f"`agentctx fix apply {MOVE}` shows the diff and asks, unless the move may lose money."
        )


def _about(paths: list[str]) -> str:
    return shorten(paths[0], 16) + (f" +{len(paths) - 1}" if paths[1:] else "") if paths else ""
