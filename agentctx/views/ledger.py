"""The ledger: where the tokens and the money went."""

from collections.abc import Iterator

from agentctx.api.audit import Explained, LedgerLine
from agentctx.core.formats import count, money, percent
from agentctx.core.totals import PlainTotals
from agentctx.views.blocks import Bar, Note, Paragraph, Table
from agentctx.views.totals import caveats, cost, tokens

SPLIT = "Totals are measured. How one request's new tokens divide among causes is estimated."
CAUSES = 6  # In a short table these have their own rows, and the smaller ones share a row.


def table(result: Explained, short: bool = False, title: str = "Where it went") -> Table:
    totals = result["totals"]
    lines = shortened(result["ledger"]) if short else result["ledger"]
    widest = max(share(line, totals) for line in lines) or 1
    rows: list[list[str | Bar]] = [
        [
            line["label"],
            cost(line["cost_usd"], totals),
            percent(share(line, totals)),
            Bar(share(line, totals) / widest, line.get("cause", "")),
            *_token_cells(line),
            _largest_part(line),
        ]
        for line in lines
    ]
    split = ["New", "Resent"] if "new" in lines[0] else ["Tokens"]
    header = [title, "Cost", "", "", *split, "Largest part"]
    return Table(header, rows, (), f"<>><{'>' * len(split)}<", len(header) - 1)


def carrying(result: Explained) -> Iterator[Paragraph]:
    """Yield how the bill divides between producing tokens and sending them again."""
    totals, lines = result["totals"], result["ledger"]
    if totals["cost_usd"] and lines and "carried" in lines[0]:
        usd = sum(line["carried"]["cost_usd"] for line in lines)
        yield Paragraph(
            f"New tokens, written or first sent, cost {money(totals['cost_usd'] - usd)}. Sending "
            f"them again cost {money(usd)} ({percent(usd / totals['cost_usd'])})."
        )


def notes(result: Explained) -> Iterator[Note]:
    if result["ledger"]:
        yield Note(SPLIT)
    yield from map(Note, caveats(result, result["metrics"]["unmeasured_sessions"]))


def share(line: LedgerLine, totals: PlainTotals) -> float:
    """Return the line's share of the dollars or, where there are none, of the tokens."""
    if totals["cost_usd"]:
        return line["cost_usd"] / totals["cost_usd"]
    return line["tokens"] / (tokens(totals) or 1)


def _token_cells(line: LedgerLine) -> list[str]:
    if "new" not in line:
        return [count(line["tokens"])]
    return [count(line["new"]["tokens"]), count(line["tokens"] - line["new"]["tokens"])]


def shortened(lines: list[LedgerLine]) -> list[LedgerLine]:
    known = [line for line in lines if line["cause"] != "unattributed"]
    if len(rest := known[CAUSES:]) > 1:
        pooled: LedgerLine = {
            "label": f"{len(rest)} smaller causes",
            "tokens": sum(line["tokens"] for line in rest),
            "cost_usd": sum(line["cost_usd"] for line in rest),
        }
        if "new" in rest[0]:
            pooled["new"] = {"tokens": sum(line["new"]["tokens"] for line in rest), "cost_usd": 0}
        names = ", ".join(line["label"].lower() for line in rest)
        known[CAUSES:] = [pooled | {"children": [pooled | {"label": names}]}]
    return known + [line | {"children": []} for line in lines if line["cause"] == "unattributed"]


def _largest_part(line: LedgerLine) -> str:
    labels = []
    while children := line.get("children"):
        line = children[0]
        labels.append(line["label"])
    return labels[-1] if labels and "/" in labels[-1] else ": ".join(labels)
