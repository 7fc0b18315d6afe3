"""What `agentctx team` prints."""

from agentctx.cli.output import Result
from agentctx.cli.views.screen import Screen
from agentctx.core.formats import minute, money, plural

_STANDINGS = {"shared": "pushed", "waiting": "waits for you", "kept": "stays here"}


def pushed(result: Result) -> None:
    screen, planned = Screen(), result["dry_run"]
    where = f"{result['server'] or 'the server'} as {result['user']} on {result['host']}"
    if agreed := ", ".join(result["agreed"]):
        screen.say(f"{'If you agree to' if planned else 'Pushed from now on'}: {agreed}.")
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


def status(result: Result) -> None:
    screen, last, minutes = Screen(), result["last_push"], result["every_minutes"]
    when = f"every {plural(minutes, 'minute')} while the daemon runs" if minutes else "by hand"
    if result["left"]:
        screen.say("You have left the team. This machine pushes nothing until you agree again.")
    else:
        screen.say(f"This machine pushes as {result['user']} on {result['host']}, {when}.")
    if last and last["error"] and last["error"] != result["error"]:
        screen.say(f"The last push, at {_time(last['at'])}, failed. {last['error']}")
    if result["error"]:
        screen.say(result["error"])
    if team := result["team"]:
        _machines(screen, team)
    projects = [
        [each["name"], each["folder"], f"{each['sessions']:,}", word]
        for standing, word in _STANDINGS.items()
        for each in result[standing]
    ]
    if projects:
        screen.say()
        screen.table(["Project", "Folder", "Sessions", ""], projects, align="<<><", flexible=1)
    if result["waiting"] or result["kept"]:
        screen.note("To share one, run `agentctx team push --project FOLDER`.")


def departure(result: Result) -> str:
    if not result["machines"]:
        return f"{result['server']} has nothing of {result['user']}."
    hosts = ", ".join(
        f"{each['host']} ({plural(each['requests'], 'request')})" for each in result["machines"]
    )
    verb = "This would take" if result["dry_run"] else "Took"
    return f"{verb} all that {result['user']} sent off {result['server']}: {hosts}."


def left(result: Result) -> None:
    Screen().say(departure(result))


def _machines(screen: Screen, team: Result) -> None:
    screen.say(f"{team['server']} has {plural(len(team['machines']), 'machine')}.")
    rows = [
        [each["user"], each["host"], _time(each["pushed_at"]), "this one" if each["this"] else ""]
        for each in team["machines"]
    ]
    if rows:
        screen.say()
        screen.table(["User", "Host", "Last push", ""], rows, align="<<<<", flexible=1)


def _time(stamp: str | None) -> str:
    return minute(stamp) if stamp else "unfinished"
