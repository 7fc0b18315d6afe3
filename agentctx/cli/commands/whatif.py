"""`agentctx whatif`"""

from typing import Annotated, Literal

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, show
from agentctx.core import phrases
from agentctx.core.formats import money, percent, plural

_EFFECTS = {
    "results_capped": "Results cut",
    "compactions_added": "Compactions added",
    "breaks_avoided": "Cache breaks avoided",
    "breaks_added": "Cache breaks added",
}


def whatif(
    cap_result: Annotated[
        int | None, Option(min=1, metavar="TOKENS", help="Cut each tool result to this size.")
    ] = None,
    cache_ttl: Annotated[
        Literal["5m", "1h"] | None, Option(help="The lifetime of Anthropic's prompt cache.")
    ] = None,
    compact_at: Annotated[
        int | None, Option(min=1, metavar="TOKENS", help="Compact when the context passes this.")
    ] = None,
    drop_mcp: Annotated[
        list[str] | None, Option(metavar="NAME", help="Leave out this MCP server. Repeatable.")
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Use this model's prices.")] = None,
    days: options.Days = 30,
    since: options.Since = None,
    until: options.Until = None,
    everywhere: options.All = False,
    repo: options.Repo = None,
    agent: options.Agent = None,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """Estimate what your history would have cost under a change."""
    change: Result = {"cap_result": cap_result, "cache_ttl": cache_ttl, "compact_at": compact_at}
    change |= {"drop_mcp": [name for name in drop_mcp or () if name], "model": model}
    scope: Result = {"days": days, "since": since, "until": until}
    scope |= {"everywhere": everywhere, "repo": repo, "agent": agent}
    result = dispatch("whatif", demo=demo, change=change, **scope)
    show(result, as_json, _view)


def _view(result: Result) -> None:
    from agentctx.cli.views.screen import Screen

    screen = Screen()
    screen.say(f"What if: {phrases.scope(result['scope'])}", "bold")
    if "sessions_elsewhere" in result:
        screen.say(phrases.nothing_here(result["sessions_elsewhere"]))
        return
    if result["requests"]:
        saving = result["saving_usd"]
        share = percent(abs(saving) / result["actual_usd"]) if result["actual_usd"] else ""
        rows = [
            ["Actual", money(result["actual_usd"]), plural(result["requests"], "request")],
            ["Replayed", money(result["replayed_usd"]), "estimate"],
            ["Loss" if saving < 0 else "Saving", money(abs(saving)), share],
            *([name, f"{result[key]:,}", ""] for key, name in _EFFECTS.items() if result[key]),
        ]
        screen.say()
        screen.table((), rows, align="<><")
    screen.say()
    for note in _notes(result):
        screen.note(note)


def _notes(result: Result) -> list[str]:
    change = result["change"]
    notes = ["This is an estimate. It assumes that the agent would have acted exactly the same."]
    if not change:
        notes = ["No change was given. `agentctx whatif --help` lists them."]
    if "model" in change:
        notes.append(
            "Token counts are kept, although another model may count and work differently."
        )
    if unseen := sorted(set(change.get("drop_mcp", ())) - set(result["mcp_servers"])):
        seen = ", ".join(result["mcp_servers"]) or "none"
        notes.append(f"These sessions show no MCP server {', '.join(unseen)}. They show: {seen}.")
    if calls := result["dropped_calls"]:
        notes.append(
            f"A dropped server was used in {plural(calls, 'call')}; their results were kept."
        )
    if unpriced := result["unpriced_requests"]:
        notes.append(f"Left out of both figures as unpriced: {plural(unpriced, 'request')}.")
    return notes
