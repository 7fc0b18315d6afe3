"""`agentctx route`"""

from pathlib import Path
from typing import Annotated

from agentctx.api.route import ROUTE, RouteParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import open_in_browser, present
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.views import route as views


def route(
    source: Annotated[
        str | None,
        Argument(metavar="INPUT", help="Block JSON, a transcript, a session's id, or `last`."),
    ] = None,
    out: Annotated[str, Option(metavar="DIR", help="Where the bundle goes.")] = "routed",
    open_report: Annotated[bool, Option("--open", help="Open the report.")] = False,
    no_images: Annotated[bool, Option("--no-images", help="Send only text.")] = False,
    recent_turns: Annotated[
        int, Option(metavar="N", min=0, help="Keep exact what is at most this many turns old.")
    ] = 2,
    keep_secrets: Annotated[
        bool, Option("--keep-secrets", help="Do not mask keys and passwords.")
    ] = False,
    plan: Annotated[bool, Option("--plan", help="Print the plan, and write nothing.")] = False,
    demo: Annotated[bool, Option("--demo", help="Route an invented session.")] = False,
    selfcheck: Annotated[
        bool, Option("--selfcheck", help="Route the demo, and check the bundle.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Shrink a long session, keeping every instruction and exact value."""
    if (source is None) != (demo or selfcheck):
        raise UsageError(
            "Give either an INPUT or --demo, as in `agentctx route last --out routed`."
        )
    if not out:
        raise UsageError("--out is empty. Name a folder.")
    if plan and (selfcheck or open_report):
        raise UsageError("--plan writes nothing to check or open. Leave it out.")
    folder = None if plan else out
    asked = RouteParams(source, folder, not no_images, recent_turns, selfcheck, keep_secrets)
    result = perform(ROUTE, asked)
    present(result, as_json or plan, views.route)
    if open_report:
        open_in_browser(Path(result["out"], "report.html"))
    if selfcheck and not result["passed"]:
        raise AgentctxError("The self-check failed. Please report it, with benchmark.json.")
