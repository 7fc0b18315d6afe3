"""The tool that says what a session and its project have cost."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta

from agentctx.api.scope import ScopeParams
from agentctx.api.spending import SPENDING, SpendingParams
from agentctx.api.units import UNIT_USAGE, WORDS, Unit, UnitParams
from agentctx.daemon.mcp.tools.tool import Arguments, Call, Tool
from agentctx.views import units
from agentctx.views.blocks import Block, Heading
from agentctx.views.render import text
from agentctx.views.spending import spending

ROWS = 10


class UsageArguments(Arguments):
    days: Annotated[int, Meta(ge=0, le=100_000, description="0 is all time")] = 30
    by: Literal["", Unit] = ""
    words: Annotated[bool, Meta(description="Quote the prompts")] = False


def _get_usage(call: Call, arguments: UsageArguments) -> str:
    result = call.run(SPENDING, SpendingParams(arguments.days, **call.caller_ids()))
    blocks = list(spending(result))
    if (by := arguments.by or ("prompt" if arguments.words else "")) and "project" in result:
        if session := result["session"]:
            blocks += _units(call, "Session", UnitParams(by, session["id"]), arguments.words)
        project = UnitParams(by, None, ScopeParams(arguments.days))
        blocks += _units(call, "Project", project, arguments.words)
    return text.render(blocks)


def _units(call: Call, name: str, asked: UnitParams, with_words: bool) -> Iterator[Block]:
    result = call.run(UNIT_USAGE, asked)
    if result["rows"]:
        if with_words and asked.by == "prompt":
            units.add_words(units.listed(result, ROWS), partial(call.run, WORDS))
        yield Heading(f"{name} by {asked.by}:")
        yield from units.usage(result, ROWS)


TOOLS = {
    "get_usage": Tool(
        "Tokens and cost of this session and project, plan limits, top waste.",
        UsageArguments,
        _get_usage,
        "Call get_usage when the user asks what this session or project has cost, or where its "
        "tokens went.",
    ),
}
