"""`agentctx alerts`"""

from typing import Annotated, Literal

from agentctx.api.alerts import ALERTS, MUTE_ALERTS, UNMUTE_ALERTS, MuteParams
from agentctx.api.base import NoParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import present, warn
from agentctx.client import daemon_process
from agentctx.core import caller
from agentctx.core.errors import UsageError
from agentctx.views import alerts as views


def alerts(
    action: Annotated[
        Literal["list", "mute", "unmute"],
        Argument(metavar="[ACTION]", help="list, mute or unmute."),
    ] = "list",
    kind: Annotated[
        str | None,
        Argument(
            metavar="[KIND]", help="loop, storm, unattended, limit, expiry or budget; else all."
        ),
    ] = None,
    session: Annotated[str | None, Option(metavar="ID", help="Only this one, by prefix.")] = None,
    span: Annotated[
        str | None, Option("--for", metavar="TIME", help="Such as 30m or 2h; else until unmuted.")
    ] = None,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """List the daemon's live alerts, or mute them."""
    if span is not None and action != "mute":
        raise UsageError("--for goes with mute, as in `agentctx alerts mute --for 2h`.")
    if action != "list":
        op = MUTE_ALERTS if action == "mute" else UNMUTE_ALERTS
        present(perform(op, MuteParams(kind, session, span)), as_json, views.mutes)
        return
    if kind is not None or session is not None:
        raise UsageError("A kind or a session goes with mute or unmute. Leave it out to list.")
    present(result := perform(ALERTS, NoParams()), as_json, views.alerts)
    if not as_json and not result["enabled"]:
        warn(views.OFF)
    elif not as_json and not daemon_process.pid(caller.current().home):
        warn("Alerts come from the daemon, which is not running. Run `agentctx daemon install`.")
