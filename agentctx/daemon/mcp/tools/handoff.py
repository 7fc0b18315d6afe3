"""The tool that picks up where another session of the project left off."""

from typing import Annotated

from msgspec import Meta

from agentctx.daemon.mcp.tools.tool import LONGEST, Arguments, Call, Tool
from agentctx.router.handoff import BUDGET, LEAST


class HandoffArguments(Arguments):
    session: Annotated[str, Meta(description="Id or prefix; by default the one before this")] = ""
    budget: Annotated[int, Meta(ge=LEAST, le=LONGEST // 5, description="Tokens")] = BUDGET


def _handoff(call: Call, arguments: HandoffArguments) -> str:
    budget = arguments.budget
    session = arguments.session or call.perform("previous_session", **call.clues())["session"]
    while True:
        text: str = call.perform("handoff", session=session, budget=budget, confined=True)["text"]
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
