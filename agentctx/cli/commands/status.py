"""`agentctx status`"""

from typing import Annotated

from agentctx.api.context import HEALTH, HealthParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import conclude, present
from agentctx.views import context as views


def status(
    check: Annotated[
        bool, Option("--check", help="Exit with 1 if it is stale or over a budget. For CI.")
    ] = False,
    repo: options.Checkout = None,
    as_json: options.Json = False,
) -> None:
    """How fresh .ai-context/ is, and how large."""
    result = perform(HEALTH, HealthParams(repo, catch_up=True), screen=not as_json)
    failures = result["problems"] if check else []
    if failures and not as_json:
        result["problems"] = []  # They are printed as the error instead.
    present(result, as_json, views.health)
    conclude(result.get("warnings", ()), failures)
