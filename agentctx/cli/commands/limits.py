"""`agentctx limits`"""

from typing import Annotated

from agentctx.api.limits import LIMITS, LimitsParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import present
from agentctx.views import limits as views


def limits(
    days: options.Days = 30,
    since: options.Since = None,
    until: options.Until = None,
    agent: options.Agent = None,
    redact: Annotated[bool, Option("--redact", help="Hide project names and titles.")] = False,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """What ate a subscription's five-hour and weekly limits, and when they run out."""
    asked = LimitsParams(days, since, until, agent, redact)
    present(perform(LIMITS, asked, demo=demo, screen=not as_json), as_json, views.limits)
