"""`agentctx handoff`"""

import sys
from typing import Annotated

from agentctx.api.handoff import BUDGET, HANDOFF, LEAST_BUDGET, HandoffParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import conclude, present, warn
from agentctx.views.handoff import remarks
from agentctx.views.readers import text


def handoff(
    session: Annotated[
        str,
        Argument(metavar="SESSION", help="An id or its prefix, a transcript, or last."),
    ] = "last",
    budget: Annotated[
        int, Option(metavar="TOKENS", min=LEAST_BUDGET, help="The most that the brief may take.")
    ] = BUDGET,
    as_json: options.Json = False,
) -> None:
    """Print a brief from which a fresh session, or another agent, can carry on."""
    result = perform(HANDOFF, HandoffParams(session, budget))
    from agentctx.cli import documents

    documents.hide_standard_output()
    present(result, as_json, text)
    if not as_json:
        if sys.stdout.isatty():
            warn("")
        conclude(remarks(result))
