"""`whatif`: the actual cost beside the replayed one."""

from collections.abc import Iterator

from agentctx.api.whatif import WhatIf
from agentctx.core.formats import money, percent, plural
from agentctx.views.blocks import Block, Gap, Note, Paragraph, Table, Title
from agentctx.views.scope import no_sessions, scope


def whatif(result: WhatIf) -> Iterator[Block]:
    yield Title(f"What if: {scope(result['scope'])}")
    if "sessions_elsewhere" in result:
        yield Paragraph(no_sessions(result["sessions_elsewhere"]))
        return
    if result["requests"]:
        yield Gap()
        yield Table((), list(_rows(result)), align="<><")
    yield Gap()
    yield from map(Note, _notes(result))


def _rows(result: WhatIf) -> Iterator[tuple[str, str, str]]:
    actual, saving = result["actual_usd"], result["saving_usd"]
    yield "Actual", money(actual), plural(result["requests"], "request")
    yield "Replayed", money(result["replayed_usd"]), "estimate"
    share = percent(abs(saving) / actual) if actual else ""
    yield "Loss" if saving < 0 else "Saving", money(abs(saving)), share
    effects = {
        "Results cut": result["results_capped"],
        "Compactions added": result["compactions_added"],
        "Cache breaks avoided": result["breaks_avoided"],
        "Cache breaks added": result["breaks_added"],
    }
    yield from ((name, f"{number:,}", "") for name, number in effects.items() if number)


def _notes(result: WhatIf) -> Iterator[str]:
    if change := result["change"]:
        yield "This is an estimate. It assumes that the agent would have acted exactly the same."
    else:
        yield "No change was given. `agentctx whatif --help` lists them."
    if "model" in change:
        yield "Token counts are kept, although another model may count and work differently."
    if unseen := sorted(set(change.get("drop_mcp", ())) - set(result["mcp_servers"])):
        seen = ", ".join(result["mcp_servers"]) or "none"
        yield f"These sessions show no MCP server {', '.join(unseen)}. They show: {seen}."
    if calls := result["dropped_calls"]:
        yield f"A dropped server was used in {plural(calls, 'call')}; their results were kept."
    if unpriced := result["unpriced_requests"]:
        yield f"Left out of both figures as unpriced: {plural(unpriced, 'request')}."
