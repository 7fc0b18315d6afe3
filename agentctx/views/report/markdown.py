"""The report as Markdown."""

import re
from collections.abc import Iterator, Sequence

from agentctx.core import phrases
from agentctx.core.formats import count, percent, spend
from agentctx.core.phrases import Plain
from agentctx.core.text import safe

SHOWN = 3  # Parts listed under each cause.
_SPECIAL = re.compile(r"[\\`*\[\]<>|~&!#@]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//)|(?<=www)\.")


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", safe(text))


def prose(text: str) -> str:
    """Our own advice, in which backticks mark commands."""
    parts = safe(text).split("`")
    return "".join(
        f"`{p}`" if n % 2 and n < len(parts) - 1 else escape(p) for n, p in enumerate(parts)
    )


def table(header: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> str:
    rule = ["--:" if side == ">" else "---" for side in align]
    lines = [header, rule, *([escape(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def advice(finding: Plain) -> str:
    return (
        f"- **Evidence:** {escape(finding['evidence'])} ({phrases.sample(finding)})\n"
        f"- **Fix:** {prose(finding['fix'])}\n"
        f"- **Verify:** {prose(finding['verify'])}"
    )


def render(result: Plain) -> str:
    return "\n\n".join(_blocks(result)) + "\n"


def _blocks(result: Plain) -> Iterator[str]:
    totals, metrics = result["totals"], result["metrics"]
    yield f"# Token audit: {escape(phrases.scope(result['scope']))}"
    if result["demo"]:
        yield f"**{phrases.DEMO}**"
    if not metrics["sessions"]:
        yield prose(phrases.nothing_here(result["sessions_elsewhere"]))
        return
    yield f"**{escape(phrases.headline(totals, metrics['sessions']))}**"
    yield escape(" ".join(phrases.audit_caveats(result)))

    yield "## What to change"
    for number, finding in enumerate(result["findings"], 1):
        yield f"### {number}. {finding['title']} ({escape(phrases.worth(finding))})"
        yield advice(finding)
    if not result["findings"]:
        yield "No findings."
    if result["ledger"]:
        yield "## Where it went"
        yield table(["Cause", "Tokens", "Cost", "Share"], list(_ledger(result)), "<>>>")
        yield phrases.SPLIT
    yield "## Metrics"
    yield table(["Metric", "Value", ""], phrases.metric_rows(metrics, totals), "<><")
    if result["days"]:
        yield "## By day"
        days = [[day["key"], *_spent(day)] for day in result["days"]]
        yield table(["Day", "Requests", "Tokens", "Cost"], days, "<>>>")
        yield "## Dearest sessions"
        rows = [
            [s["id"][:8], s["agent"], s["started"][:10], *_spent(s["totals"])]
            for s in result["sessions"]
        ]
        yield table(["Session", "Agent", "Started", "Requests", "Tokens", "Cost"], rows, "<<<>>>")


def _spent(totals: Plain) -> list[str]:
    return [f"{totals['requests']:,}", count(phrases.tokens(totals)), spend(totals)]


def _ledger(result: Plain) -> Iterator[list[str]]:
    totals = result["totals"]
    for line in result["ledger"]:
        for part in [line, *line.get("children", ())[:SHOWN]]:
            yield [
                part["label"] if part is line else f"↳ {part['label']}",
                count(part["tokens"]),
                phrases.cost(part["cost_usd"], totals),
                percent(phrases.share(part, totals)),
            ]
