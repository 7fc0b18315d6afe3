"""Five-hour windows, and Codex's rate limits."""

from agentctx.cli.output import Result
from agentctx.cli.views.screen import Screen
from agentctx.core.formats import count, minute, money, plural, spend


def windows(screen: Screen, result: Result) -> None:
    rows = result["rows"]
    screen.table(
        ["Five hours from", "Agent", "Requests", "Tokens", "Cost", "Tokens/min", "Cost/hour"],
        [[minute(row["start"]), row["agent"], *_sums(row), *_rates(row)] for row in rows],
        ["Total", "", *_sums(result["totals"]), "", ""],
        align="<<>>>>>",
    )
    screen.say()
    for row in (row for row in rows if row["active"]):
        text = f"The {row['agent']} window is open until {row['end'][11:16]}."
        if row["projected_usd"] is not None:
            text += f" At this rate it ends at about {_money(row, 'projected_usd')}."
        screen.say(text)
    screen.note("Windows are estimated from the requests on this machine.")


def limits(screen: Screen, recorded: list[Result]) -> None:
    screen.say("Codex's rate limits, as last recorded", "bold")
    screen.table(
        ["Limit", "Window", "Used", "Recorded", "Resets"],
        [_limit(limit) for limit in recorded],
        align="<<><<",
    )
    screen.say()


def _limit(limit: Result) -> list[str]:
    resets = minute(limit["resets_at"] or "not recorded") + " (past)" * limit["expired"]
    used = f"{limit['used_percent']:.0f}%"
    return [
        limit["limit"],
        _span(limit["window_minutes"]),
        used,
        minute(limit["recorded_at"]),
        resets,
    ]


def _sums(totals: Result) -> list[str]:
    tokens = sum(totals[name] for name in ("input", "cache_read", "cache_write", "output"))
    return [f"{totals['requests']:,}", count(tokens), spend(totals)]


def _rates(row: Result) -> list[str]:
    return [count(row["tokens_per_minute"]), _money(row, "usd_per_hour")]


def _money(row: Result, field: str) -> str:
    return "-" if row[field] is None else money(row[field]) + "+" * bool(row["unpriced_requests"])


def _span(minutes: int | None) -> str:
    if not minutes:
        return "not recorded"
    for size, unit in ((24 * 60, "day"), (60, "hour")):
        if minutes % size == 0:
            return plural(minutes // size, unit)
    return plural(minutes, "minute")
