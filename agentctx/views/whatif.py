"""`whatif`: the actual cost beside the replayed one."""

from collections.abc import Iterator

from agentctx.api.whatif import Resets, WhatIf
from agentctx.core.agents import AGENTS
from agentctx.core.formats import count, money, percent, plural
from agentctx.views import advice
from agentctx.views.blocks import Block, Gap, Note, Paragraph, Table, Title
from agentctx.views.scope import no_sessions, scope


def whatif(result: WhatIf) -> Iterator[Block]:
    yield Title(f"What if: {scope(result['scope'])}")
    if "sessions_elsewhere" in result:
        yield Paragraph(no_sessions(result["sessions_elsewhere"]))
        return
    if advised := result["advice"]:
        yield Paragraph(f"The sessions cost {money(result['actual_usd'])}.")
        priced = [each for each in advised["findings"] if each["saving_usd"] is not None]
        yield from advice.cards(advised, priced, short=False)
    elif result["requests"]:
        yield Gap()
        yield Table((), list(_rows(result)), align="<><", flexible=2)
    yield Gap()
    yield from map(Note, _notes(result))
    if advised:
        yield from advice.plan(advised)


def _rows(result: WhatIf) -> Iterator[tuple[str, str, str]]:
    actual, saving, low = result["actual_usd"], result["saving_usd"], result["saving_low_usd"]

    def share(usd: float) -> str:
        return percent(abs(usd) / actual) if actual else ""

    yield "Actual", money(actual), plural(result["requests"], "request")
    yield "Replayed", money(result["replayed_usd"]), "estimate"
    yield "Loss" if saving < 0 else "Saving", money(abs(saving)), share(saving)
    if money(low) != money(saving):
        name = "Low end: loss" if low < 0 else "Low end"
        yield name, money(abs(low)), f"{share(low)}, with three times the re-reading"
    if money(now := result["saving_now_usd"]) != money(saving):
        ends = f"{money(result['saving_now_low_usd'])} at the low end"
        yield "Still to save", money(now), f"as your agents run now; {ends}"
    effects = {
        "Results cut": result["results_capped"],
        "Compactions added": result["compactions_added"],
        "Compactions avoided": result["compactions_avoided"],
        "Fresh starts": result["fresh_starts"],
        "Cache breaks avoided": result["breaks_avoided"],
        "Cache breaks added": result["breaks_added"],
    }
    yield from ((name, f"{number:,}", "") for name, number in effects.items() if number)


def _notes(result: WhatIf) -> Iterator[str]:
    if change := result["change"]:
        yield f"This is an estimate. {result['assumption']}"
    else:
        yield f"{advice.REPLAYED} `agentctx whatif --help` lists the changes that you can try."
    yield from (_charges(each, change.get("compact_at")) for each in result["resets"])
    if "model" in change or "subagent_model" in change:
        yield "Token counts are kept, although another model may count and work differently."
    if "effort" in change:
        yield "Each step down in effort is taken to halve the thinking."
    if unseen := result["unseen"]:
        names = ", ".join(n.replace("mcp:", "MCP server ").replace(":", " ", 1) for n in unseen)
        seen = ", ".join(result["mcp_servers"]) or "none"
        yield f"These sessions show no {names}. Their MCP servers are: {seen}."
    if calls := result["dropped_calls"]:
        yield f"A dropped server was used in {plural(calls, 'call')}; their results were kept."
    if unpriced := result["unpriced_requests"]:
        yield f"Left out of both figures as unpriced: {plural(unpriced, 'request')}."


def _charges(resets: Resets, asked: int | None) -> str:
    own, threshold = resets["own_compactions"], resets["threshold"]
    said = (
        f"{AGENTS[resets['agent']].title}: each compaction pays for a summary, a new cache, and "
        f"{count(resets['reread_tokens'])} tokens read again in {resets['reread_requests']:g} "
        f"requests ({f'as after your own {own}' if own else 'usual figures'})."
    )
    return f"{said} Its lowest threshold is {threshold:,}." if threshold != asked else said
