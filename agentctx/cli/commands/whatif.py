"""`agentctx whatif`"""

from typing import Annotated, Literal, cast

from agentctx.api.scope import ScopeParams
from agentctx.api.whatif import WHATIF, Change, WhatIfParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import present
from agentctx.views import whatif as views

Lifetime = Literal["5m", "1h"] | None


def _tokens(help: str) -> Option:
    return Option(min=1, metavar="TOKENS", help=help)


def _names(what: str) -> Option:
    return Option(metavar="NAME", help=f"Leave out this {what}. Repeatable.")


def whatif(
    compact_at: Annotated[int | None, _tokens("Compact when the context passes this.")] = None,
    fresh_after_pause: Annotated[
        int | None, Option(min=1, metavar="MINUTES", help="Start afresh after a longer pause.")
    ] = None,
    fresh_after_commit: Annotated[
        bool, Option("--fresh-after-commit", help="Start afresh at the prompt after a commit.")
    ] = False,
    cap_result: Annotated[int | None, _tokens("Cut each tool result to this size.")] = None,
    cap_output: Annotated[
        int | None, Option(min=1, metavar="CHARS", help="Set the agent's own cap on shell output.")
    ] = None,
    cache_ttl: Annotated[Lifetime, Option(help="The lifetime of Anthropic's prompt cache.")] = None,
    subagent_cache_ttl: Annotated[Lifetime, Option(help="The same, for subagents.")] = None,
    drop_mcp: Annotated[list[str] | None, _names("MCP server")] = None,
    drop_skill: Annotated[list[str] | None, _names("skill")] = None,
    drop_agent: Annotated[list[str] | None, _names("kind of subagent")] = None,
    drop_plugin: Annotated[list[str] | None, _names("plugin")] = None,
    trim_startup: Annotated[int | None, _tokens("Start each session with this much less.")] = None,
    move_instructions: Annotated[
        bool, Option("--move-instructions", help="Move the sections that `fix` offers to move.")
    ] = False,
    cap_startup: Annotated[int | None, _tokens("Start with at most this much.")] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Use this model's prices.")] = None,
    subagent_model: Annotated[
        str | None, Option(metavar="NAME", help="The same, for subagents only.")
    ] = None,
    effort: Annotated[
        Literal["low", "medium", "high", "xhigh"] | None, Option(help="Think at most this hard.")
    ] = None,
    fast: Annotated[Literal["on", "off"] | None, Option(help="Fast mode.")] = None,
    days: options.Days = 30,
    since: options.Since = None,
    until: options.Until = None,
    everywhere: options.All = False,
    repo: options.Repo = None,
    agent: options.Agent = None,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """Estimate what your history would have cost under changes. Without any, list the best."""
    given = {name: value for name, value in locals().items() if name in Change.__annotations__}
    for name, value in given.items():
        given[name] = [each for each in value if each] if isinstance(value, list) else value
    change = cast(Change, {name: value for name, value in given.items() if value or value == ""})
    if fast:
        change["fast"] = fast == "on"
    asked = WhatIfParams(change, ScopeParams(days, since, until, everywhere, repo, agent))
    present(perform(WHATIF, asked, demo=demo, screen=not as_json), as_json, views.whatif)
