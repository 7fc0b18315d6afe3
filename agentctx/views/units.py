"""`usage --by prompt`, `skill`, `subagent` and `tool`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import cast

from agentctx.api.units import PromptRow, UnitRow, WordedRow, Words, WordsParams
from agentctx.api.usage import REST, Row, Usage
from agentctx.core.formats import (
    count,
    minute,
    money,
    percent,
    session_name,
    shorten,
    spend,
)
from agentctx.core.totals import PlainTotals
from agentctx.views.blocks import Block, Gap, Line, Note, Table
from agentctx.views.totals import tokens

SHOWN = 25  # Rows.
OF_A_SESSION = 200  # Prompts, which are then in their order.
GONE = "(not in a transcript any more)"
MEANINGS = {
    "prompt": "A prompt has the requests up to the next one, and those of the subagents that it "
    "started.",
    "skill": "A skill or command has the requests that the agent marks as its own, or else those "
    "from its loading until the agent stops.",
    "subagent": "Subagents are grouped by their kind.",
    "tool": "A request is divided among the calls that it made. `agentctx audit` shows what their "
    "results cost afterwards.",
}
_RESTS = {
    "prompt": "(no prompt)",
    "skill": "(no skill)",
    "subagent": "(main threads)",
    "tool": "(no call: replies, compactions)",
}
_USES = {"skill": "Prompts", "subagent": "Runs", "tool": "Calls"}
_FIGURES = "Requests", "Tokens", "Cost", "Share"


def usage(result: Usage, most: int = 0) -> Iterator[Block]:
    rows, totals = listed(result, most), result["totals"]
    yield from whose(result)
    shown = table(result, rows)
    blank = [""] * (len(shown.header) - len(_FIGURES) - 1)
    keys = {row["key"] for row in rows}
    if others := [row for row in result["rows"] if row["key"] not in keys and tokens(row)]:
        name = f"{len(others):,} more"
        more = [name, *blank, *_figures(_added(others), totals)]
        at = len(rows) - (REST in keys)
        shown = shown._replace(rows=[*shown.rows[:at], more, *shown.rows[at:]])
    yield shown._replace(footer=["Total", *blank, *_figures(totals, totals)])
    yield Gap()
    yield Note(MEANINGS[result["by"]])


def whose(result: Usage) -> Iterator[Line]:
    """Yield the session's name, if all the prompts are of one session."""
    if len(sessions := _sessions(result)) == 1:
        yield Line(f"Session {session_name(*sessions.popitem(), 140)}", "strong")


def listed(result: Usage, most: int = 0) -> list[Row]:
    """Return the most expensive rows, and the rest. One session's prompts keep their order."""
    *rows, rest = result["rows"] or [Row(key=REST, **result["totals"])]
    if len(_sessions(result)) == 1:
        rows = sorted(rows[: most or OF_A_SESSION], key=lambda row: cast(PromptRow, row)["number"])
    else:
        rows = rows[: most or SHOWN]
    return [*rows, rest] if tokens(rest) else rows


def table(result: Usage, rows: Sequence[Row]) -> Table:
    by, totals = result["by"], result["totals"]
    if by == "prompt":
        return _prompts(cast(list[PromptRow], rows), totals, len(_sessions(result)) != 1)
    cells = [
        [_RESTS[by], ""] if row["key"] == REST else [row["key"], f"{row['uses']:,}"]
        for row in cast(list[UnitRow], rows)
    ]
    body = [[*names, *_figures(row, totals)] for names, row in zip(cells, rows, strict=True)]
    return Table([by.capitalize(), _USES[by], *_FIGURES], body, align="<>>>>>")


def add_words(rows: Sequence[Row], read: Callable[[WordsParams], Words]) -> None:
    """Give the rows their prompts' words."""
    words = read(WordsParams([row["key"] for row in rows if row["key"] != REST]))["words"]
    for row in cast(list[WordedRow], rows):
        if row["key"] in words:
            row["words"] = words[row["key"]]


def _prompts(rows: Sequence[PromptRow], totals: PlainTotals, several: bool) -> Table:
    with_words, body = any("words" in row for row in rows), []
    for row in rows:
        names = [_RESTS["prompt"], "", ""]
        if row["key"] != REST:
            names = [minute(row["at"]), str(row["number"]), _about(row, several)]
        body.append([*names, *_figures(row, totals)])
    about = "Session" if several else "Words" if with_words else "Subagents"
    return Table(["When", "#", about, *_FIGURES], body, align="<><>>>>", flexible=2)


def _about(row: PromptRow, with_session: bool) -> str:
    if "words" in row:
        words = cast(WordedRow, row)["words"] or GONE
        return session_name(row["session"], words, 100) if with_session else shorten(words, 100)
    if with_session:
        return session_name(row["session"], row["title"])
    return str(row["subagents"])


def _sessions(result: Usage) -> dict[str, str | None]:
    """Return the title of each session that has a prompt among the rows."""
    rows = cast(list[PromptRow], result["rows"])
    return {row["session"]: row["title"] for row in rows if "session" in row}


def _figures(part: PlainTotals, whole: PlainTotals) -> list[str]:
    # A tool that was only ever called beside another has a share of requests, but none of its own.
    cost = spend(part) if part["requests"] or not part["cost_usd"] else money(part["cost_usd"])
    share = (
        part["cost_usd"] / whole["cost_usd"] if whole["cost_usd"] else tokens(part) / tokens(whole)
    )
    return [f"{part['requests']:,}", count(tokens(part)), cost, percent(share)]


def _added(rows: Sequence[PlainTotals]) -> PlainTotals:
    return cast(
        PlainTotals,
        {
            name: sum(cast(Mapping[str, float], row)[name] for row in rows)
            for name in PlainTotals.__annotations__
        },
    )
