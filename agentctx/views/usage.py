"""`usage`: a table of tokens and cost, or of five-hour windows."""

from collections.abc import Container, Iterator
from typing import cast

from agentctx.api.units import UNITS
from agentctx.api.usage import RateLimit, SessionRow, Usage, Window
from agentctx.core.formats import count, minute, money, plural, session_name, spend
from agentctx.core.totals import PlainTotals
from agentctx.views import units
from agentctx.views.blocks import Block, Gap, Note, Paragraph, Table, Title
from agentctx.views.totals import caveats, incomplete, sums, team_coverage, token_classes


def usage(result: Usage) -> Iterator[Block]:
    rows, totals = result["rows"], result["totals"]
    if limits := result.get("rate_limits"):
        yield Title("Codex's rate limits, as last recorded")
        header = ["Limit", "Window", "Used", "Recorded", "Resets"]
        yield Table(header, list(map(_limit, limits)), align="<<><<")
        yield Gap()
    if rows and result["by"] == "block":
        yield from _windows(cast(list[Window], rows), totals)
    elif rows and result["by"] in UNITS:
        yield from units.usage(result)
        if len(rows) > len(units.listed(result)) + 1:
            yield Note("--json lists all rows, and --session ID narrows them to one session.")
    elif rows and result["by"] == "session" and "team" not in result:
        yield _sessions(cast(list[SessionRow], rows), totals)
        yield Gap()
    elif rows and "fates" in result:
        from agentctx.views import commits

        yield from commits.usage(result)
    elif rows:
        first = "Week of" if result["by"] == "week" else result["by"].capitalize()
        marks = result.get("incomplete", {})
        yield Table(
            [first, "Requests", "Input", "Cache rd", "Cache wr", "Output", "Cost"],
            [_cells(row["key"], row, marks.get(row["key"], ())) for row in rows],
            _cells("Total", totals, incomplete(result)) if totals["requests"] else (),
        )
        yield Gap()
    else:
        yield Paragraph("No requests are recorded for this selection.")
    yield from map(Note, caveats(result, result["unmeasured_sessions"]))
    if "team" in result:
        yield Note(team_coverage(result["team"]))


def _sessions(rows: list[SessionRow], totals: PlainTotals) -> Table:
    """Return fewer columns than other groupings have, which leaves room for the titles."""
    unmeasured = ["-", "-", "not recorded"]
    cells = [
        [
            session_name(row["key"], row["title"], 80),
            *(sums(row) if row["requests"] else unmeasured),
        ]
        for row in rows
    ]
    footer = ["Total", *sums(totals)] if totals["requests"] else ()
    return Table(["Session", "Requests", "Tokens", "Cost"], cells, footer)


def _cells(key: str, totals: PlainTotals, lacking: Container[str]) -> list[str]:
    if not totals["requests"]:
        return [key, "-", "-", "-", "-", "-", "not recorded"]
    return [key, f"{totals['requests']:,}", *token_classes(totals, lacking), spend(totals)]


def _windows(rows: list[Window], totals: PlainTotals) -> Iterator[Block]:
    yield Table(
        ["Five hours from", "Agent", "Requests", "Tokens", "Cost", "Tokens/min", "Cost/hour"],
        [[minute(row["start"]), row["agent"], *sums(row), *_rates(row)] for row in rows],
        ["Total", "", *sums(totals), "", ""],
        align="<<>>>>>",
    )
    yield Gap()
    for row in (row for row in rows if row["active"]):
        text = f"The {row['agent']} window is open until {row['end'][11:16]}."
        if row["projected_usd"] is not None:
            text += f" At this rate it ends at about {_at_least(row['projected_usd'], row)}."
        yield Paragraph(text)
    yield Note("Windows are estimated from the requests on this machine.")


def _limit(limit: RateLimit) -> list[str]:
    resets = minute(limit["resets_at"] or "not recorded") + (" (past)" if limit["expired"] else "")
    used, span = f"{limit['used_percent']:.0f}%", _span(limit["window_minutes"])
    return [limit["limit"], span, used, minute(limit["recorded_at"]), resets]


def _rates(row: Window) -> list[str]:
    hourly = row["usd_per_hour"]
    return [count(row["tokens_per_minute"]), "-" if hourly is None else _at_least(hourly, row)]


def _at_least(usd: float, row: Window) -> str:
    return money(usd) + ("+" if row["unpriced_requests"] else "")


def _span(minutes: int | None) -> str:
    if not minutes:
        return "not recorded"
    for size, unit in ((24 * 60, "day"), (60, "hour")):
        if minutes % size == 0:
            return plural(minutes // size, unit)
    return plural(minutes, "minute")
