"""One view of several machines, in your own PostgreSQL."""

import sys

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.output import Result, show
from agentctx.core.formats import minute, money, plural


def push(
    dry_run: options.DryRun = False, as_json: options.Json = False, yes: options.NoQuestions = False
) -> None:
    """Send new and corrected numbers. No prompt, path or command is among them."""
    # Here, because the password is in the caller's environment.
    show(dispatch("team_push", here=True, dry_run=dry_run), as_json, _pushed)


def status(as_json: options.Json = False) -> None:
    """The server, its machines, and how the last push went."""
    result = dispatch("team_status", here=True)
    show(result, as_json, _status)
    if result["error"]:
        sys.exit(1)


def _pushed(result: Result) -> None:
    from agentctx.cli.views.screen import Screen

    screen, planned = Screen(), result["dry_run"]
    where = f"{result['server'] or 'the server'} as {result['user']} on {result['host']}"
    if not (result["requests"] or result["sessions"] or result["removed"]):
        screen.say(f"Nothing new to send to {where}.")
        return
    if result["requests"] or result["sessions"]:
        screen.say(
            f"{'Would send' if planned else 'Sent'} {plural(result['requests'], 'request')} "
            f"({money(result['cost_usd'])}) and the figures of "
            f"{plural(result['sessions'], 'session')} to {where}."
        )
    if result["removed"]:
        removed = plural(result["removed"], "request")
        screen.say(f"{'Would take' if planned else 'Took'} {removed} off the server.")
    if planned:
        for kind in ("projects", "branches", "models"):
            screen.say(", ".join(result[kind]) or "none", lead=f"{kind.capitalize():<10}")
        screen.note("The rest is numbers, times and ids. Add --json to see every row.")


def _status(result: Result) -> None:
    from agentctx.cli.views.screen import Screen

    screen, last, minutes = Screen(), result["last_push"], result["every_minutes"]
    when = f"every {plural(minutes, 'minute')} while the daemon runs" if minutes else "by hand"
    screen.say(f"This machine pushes as {result['user']} on {result['host']}, {when}.")
    if last and last["error"]:
        screen.say(f"The last push, at {_time(last['at'])}, failed. {last['error']}")
    if not (team := result["team"]):
        screen.say(result["error"])
        return
    screen.say(f"{team['server']} has {plural(len(team['machines']), 'machine')}.")
    rows = [
        [each["user"], each["host"], _time(each["pushed_at"]), "this one" * each["this"]]
        for each in team["machines"]
    ]
    if rows:
        screen.say()
        screen.table(["User", "Host", "Last push", ""], rows, align="<<<<", flexible=1)


def _time(stamp: str | None) -> str:
    return minute(stamp) if stamp else "unfinished"


VERBS = [push, status]
