"""`agentctx whatif`"""

from typing import Annotated, Literal

from agentctx.api.scope import ScopeParams
from agentctx.api.whatif import WHATIF, Change, WhatIfParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import present
from agentctx.views import whatif as views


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
    change = Change()
    if cap_result:
        change["cap_result"] = cap_result
    if cache_ttl:
        change["cache_ttl"] = cache_ttl
    if compact_at:
        change["compact_at"] = compact_at
    if servers := [name for name in drop_mcp or () if name]:
        change["drop_mcp"] = servers
    if model is not None:
        change["model"] = model
    asked = WhatIfParams(change, ScopeParams(days, since, until, everywhere, repo, agent))
    present(perform(WHATIF, asked, demo=demo, screen=not as_json), as_json, views.whatif)
