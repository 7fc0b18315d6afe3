"""`agentctx alerts`"""

from typing import Annotated, Literal

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import Result, show, warn
from agentctx.client import daemon_process
from agentctx.core import caller
from agentctx.core.errors import UsageError
from agentctx.core.formats import minute
from agentctx.core.text import safe

SHOWN = 20


def alerts(
    action: Annotated[
        Literal["list", "mute", "unmute"],
        Argument(metavar="[ACTION]", help="list, mute or unmute."),
    ] = "list",
    kind: Annotated[
        str | None,
        Argument(metavar="[KIND]", help="loop, storm, unattended, expiry or budget; else all."),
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
    if action == "mute":
        show(dispatch("mute_alerts", kind=kind, session=session, span=span), as_json, _mutes)
    elif action == "unmute":
        show(dispatch("unmute_alerts", kind=kind, session=session), as_json, _mutes)
    elif kind is not None or session is not None:
        raise UsageError("A kind or a session goes with mute or unmute. Leave it out to list.")
    else:
        show(dispatch("alerts"), as_json, _listing)


def _listing(result: Result) -> None:
    for each in result["alerts"][:SHOWN]:
        where = f"{each['project'] or 'session'} ({each['session'][:8]})" if each["session"] else ""
        notes = ["in force"] * each["in_force"]
        notes += [f"not announced: {each['held']}"] if each["held"] else []
        head = [minute(each["at"]), each["kind"], where, f"[{'; '.join(notes)}]" * bool(notes)]
        print(safe("  ".join(filter(None, head))))
        print(safe(f"  {each['line']}. {each['advice'] * each['in_force']}".rstrip()))
        if each["error"]:
            print(safe(f"  Not delivered. {each['error']}"))
    if not result["alerts"]:
        print("No alerts in the last 14 days.")
    elif (more := len(result["alerts"]) - SHOWN) > 0:
        print(f"And {more} older, which --json lists.")
    if result["mutes"]:
        _mutes(result)
    if not result["enabled"]:
        warn("Alerts are off: the settings have `enabled = false` under [alerts].")
    elif not daemon_process.pid(caller.current().home):
        warn("Alerts come from the daemon, which is not running. Run `agentctx daemon install`.")


def _mutes(result: Result) -> None:
    for mute in result["mutes"]:
        where = f" in session {mute['session'][:8]}" if mute["session"] else ""
        until = minute(mute["until"]) if mute["until"] else "`agentctx alerts unmute`"
        print(safe(f"Muted: {mute['kind'] or 'all'} alerts{where}, until {until}."))
    if not result["mutes"]:
        print("Nothing is muted.")
