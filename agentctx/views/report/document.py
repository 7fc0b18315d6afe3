"""`audit --report`: the audit in full, as a document."""

from collections.abc import Iterator

from agentctx.api.report import Report
from agentctx.core.formats import count, percent, session_name, spend
from agentctx.views import advice, audit, ledger
from agentctx.views.blocks import Block, Heading, Note, Paragraph, Table, Tiles, Title
from agentctx.views.scope import DEMO, no_sessions, scope
from agentctx.views.totals import caveats, cost, sums, tokens

PARTS = 3  # Listed under each cause.


def report(result: Report) -> Iterator[Block]:
    totals, metrics = result["totals"], result["metrics"]
    yield Title(f"Token audit: {scope(result['scope'])}")
    if result.get("demo"):
        yield Paragraph(DEMO, "bad")
    if "sessions_elsewhere" in result:
        yield Paragraph(no_sessions(result["sessions_elsewhere"]))
        return
    yield Tiles(
        [
            (spend(totals) if totals["requests"] else "n/a", "spent"),
            (f"{metrics['sessions']:,}", "session" if metrics["sessions"] == 1 else "sessions"),
            (f"{totals['requests']:,}", "request" if totals["requests"] == 1 else "requests"),
            (count(tokens(totals)), "tokens"),
            (percent(metrics["cache_read_share"]), "of input from cache"),
        ]
    )
    yield from map(Note, caveats(result, metrics["unmeasured_sessions"]))
    if result["ledger"]:
        yield Heading("Where it went")
        yield from ledger.carrying(result)
        yield Note(ledger.SPLIT)
        yield _parts(result)
    yield from advice.plan(result)
    yield Heading("What to change")
    yield Note(advice.REPLAYED if result["findings"] else "No findings.")
    for number, finding in enumerate(result["findings"], 1):
        yield advice.card(finding, f"{number}. ")
    yield from advice.cards(result, [], short=False)
    if result["days"]:
        yield from _spending(result)
    yield from audit.metrics(result)
    yield Note(f"Made by agentctx on {result['made_at'][:10]}.")


def _parts(result: Report) -> Table:
    totals, rows = result["totals"], []
    for line in result["ledger"]:
        for part in [line, *line.get("children", [])[:PARTS]]:
            label = part["label"] if part is line else f"↳ {part['label']}"
            share = percent(ledger.share(part, totals))
            rows.append([label, count(part["tokens"]), cost(part["cost_usd"], totals), share])
    return Table(["Cause", "Tokens", "Cost", "Share"], rows)


def _spending(result: Report) -> Iterator[Block]:
    figures = "Requests", "Tokens", "Cost"
    yield Heading("Spend over time")
    yield Table(["Day", *figures], [[day["key"], *sums(day)] for day in result["days"]])
    yield Heading("The most expensive sessions")
    rows = [
        [
            session_name(each["id"], each["title"]),
            each["agent"],
            each["started"][:10],
            *sums(each["totals"]),
        ]
        for each in result["sessions"]
    ]
    yield Table(["Session", "Agent", "Started", *figures], rows, align="<<<>>>")
