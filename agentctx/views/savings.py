"""`savings`: what the smart readers saved or lost, gross and net."""

from collections.abc import Iterator

from agentctx.api.savings import Gross, Net, NetPart, Savings
from agentctx.core.formats import count, money, percent, plural
from agentctx.views.blocks import Block, Gap, Note, Paragraph, Table
from agentctx.views.scope import scope

_LABELS = {
    "smaller_results": "First reads, against the agent's own",
    "follow_up_reads": "Follow-up reads and refused calls",
    "extra_turns": "Extra turns",
    "schemas": "Our tool schemas",
}


def savings(result: Savings, for_agent: bool = False) -> Iterator[Block]:
    calls, net, idle = result["calls"], result["net"], result["idle"]
    if not for_agent:
        yield Note(scope(result["scope"]))
    if calls:
        yield Paragraph(_gross(result["gross"], calls))
        yield Paragraph(_net(net), "strong")
    else:
        yield Paragraph("No smart reader has been called.")
    if net:
        yield Gap()
        yield Table(["Part", "Count", "Tokens sent", "Saved"], list(map(_row, net["parts"])))
        yield Gap()
        if unmatched := result["unmatched_calls"]:
            yield Note(f"Net leaves out {plural(unmatched, 'call')} in no transcript.")
    if idle["sessions"]:
        yield Note(
            f"Our schemas also cost {money(idle['cost_usd'])} in "
            f"{plural(idle['sessions'], 'session')} that used no reader."
        )
    if calls:
        yield Note(
            "These are estimates: what the agent would have done without the readers never "
            "happened."
        )


def _gross(gross: Gross, calls: int) -> str:
    saved = gross["saved_tokens"]
    share = "" if gross["share"] is None else f" ({percent(abs(gross['share']))})"
    return (
        f"Gross: {count(abs(saved))} {'fewer' if saved >= 0 else 'more'} tokens{share}. "
        f"{plural(calls, 'call')} returned {count(gross['returned_tokens'])}, "
        f"where the agent's own tools would have returned {count(gross['native_tokens'])}."
    )


def _net(net: Net | None) -> str:
    if net is None:
        return "Net: unknown, as no ingested transcript has any of these calls."
    usd, tokens = net["saved_usd"], net["saved_tokens"]
    unpriced = f"{count(abs(tokens))} tokens sent (the model is unpriced)"
    outcome = "a saving" if (tokens if usd is None else usd) > 0 else "a loss"
    where = f"{plural(net['calls'], 'call')} in {plural(net['sessions'], 'session')}"
    return f"Net: {outcome} of {unpriced if usd is None else money(abs(usd))}, over {where}."


def _row(part: NetPart) -> list[str]:
    tokens, usd = part["tokens"], part["usd"]
    dollars = "unpriced" if usd is None else _sign(usd) + money(abs(usd))
    return [
        _LABELS[part["name"]],
        f"{part['count']:,}",
        _sign(tokens) + count(abs(tokens)),
        dollars,
    ]


def _sign(value: float) -> str:
    return "+" if value > 0 else "-" if value else ""
