"""The tool that picks up where another session of the project left off."""

from typing import Annotated

from msgspec import Meta

from agentctx.api import handoff as api
from agentctx.daemon.mcp.tools.tool import LONGEST, Arguments, Call, Tool


class HandoffArguments(Arguments):
    session: Annotated[str, Meta(description="Id or prefix; by default the one before this")] = ""
    budget: Annotated[int, Meta(ge=api.LEAST_BUDGET, le=LONGEST // 5, description="Tokens")] = (
        api.BUDGET
    )


def _handoff(call: Call, arguments: HandoffArguments) -> str:
    session, budget = arguments.session, arguments.budget
    if not session:
        session = call.run(api.PREVIOUS_SESSION, api.AskerParams(**call.caller_ids()))["session"]
    while True:
        text = call.run(api.HANDOFF, api.HandoffParams(session, budget, confined=True))["text"]
        if len(text) <= LONGEST:
            return text
        budget = budget * LONGEST // len(text) - 1  # Cutting it would lose its end silently.


TOOLS = {
    "handoff": Tool(
        "A brief of an earlier session of this project: instructions, changes, failures, values.",
        HandoffArguments,
        _handoff,
        "Call handoff when the user asks to continue the work of an earlier session.",
        slow=True,
    ),
}
