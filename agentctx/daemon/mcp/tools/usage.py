"""The tool that says what a session and its project have cost."""

from typing import Annotated

from msgspec import Meta

from agentctx.api.spending import SPENDING, SpendingParams
from agentctx.daemon.mcp.tools.tool import Arguments, Call, Tool
from agentctx.views.render import text
from agentctx.views.spending import spending


class UsageArguments(Arguments):
    days: Annotated[int, Meta(ge=0, le=100_000, description="0 is all time")] = 30


def _get_usage(call: Call, arguments: UsageArguments) -> str:
    result = call.run(SPENDING, SpendingParams(arguments.days, **call.caller_ids()))
    return text.render(spending(result))


TOOLS = {
    "get_usage": Tool(
        "Tokens and cost of this session and project, and the top waste.",
        UsageArguments,
        _get_usage,
        "Call get_usage when the user asks what this session or project has cost, or where its "
        "tokens went.",
    ),
}
