"""`alerts`: what the daemon has raised, and what is muted."""

from collections.abc import Iterator

from agentctx.api.alerts import Alerts, ListedAlert
from agentctx.core.formats import minute, session_name
from agentctx.views.blocks import Block, Line

SHOWN = 20
NONE = "No alerts in the last 14 days."
OFF = "Alerts are off: the settings have `enabled = false` under [alerts]."


def alerts(result: Alerts) -> Iterator[Block]:
    for each in result["alerts"][:SHOWN]:
        yield from alert(each)
    if not result["alerts"]:
        yield Line(NONE)
    if older := result["alerts"][SHOWN:]:
        yield Line(f"And {len(older)} older, which --json lists.")
    if result["mutes"]:
        yield from mutes(result)


def alert(each: ListedAlert) -> Iterator[Block]:
    head = [minute(each["at"]), each["kind"]]
    if each["session"]:
        head.append(
            f"{each['project'] or 'session'} ({session_name(each['session'], each['title'])})"
        )
    states = ["in force"] if each["in_force"] else []
    if each["held"]:
        states.append(f"not announced: {each['held']}")
    if states:
        head.append(f"[{'; '.join(states)}]")
    yield Line("  ".join(head), "strong")
    yield Line(f"  {each['line']}. {each['advice'] if each['in_force'] else ''}".rstrip())
    if each["error"]:
        yield Line(f"  Not delivered. {each['error']}", "warning")


def mutes(result: Alerts) -> Iterator[Block]:
    for mute in result["mutes"]:
        where = mute["session"] and f" in session {session_name(mute['session'], mute['title'])}"
        until = minute(mute["until"]) if mute["until"] else "`agentctx alerts unmute`"
        yield Line(f"Muted: {mute['kind'] or 'all'} alerts{where or ''}, until {until}.", "warning")
    if not result["mutes"]:
        yield Line("Nothing is muted.")
