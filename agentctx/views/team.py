"""`team push`, `team status` and `team leave`."""

from collections.abc import Iterator

from agentctx.api.team import Left, Pushed, TeamStatus
from agentctx.core.formats import minute, money, plural
from agentctx.views.blocks import Block, Gap, Note, Paragraph, Table


def pushed(result: Pushed) -> Iterator[Block]:
    planned = result["dry_run"]
    where = f"{result['server'] or 'the server'} as {result['user']} on {result['host']}"
    if agreed := ", ".join(result["agreed"]):
        yield Paragraph(f"{'If you agree to' if planned else 'Pushed from now on'}: {agreed}.")
    if not (result["requests"] or result["sessions"] or result["removed"]):
        yield Paragraph(f"Nothing new to send to {where}.")
        return
    if result["requests"] or result["sessions"]:
        yield Paragraph(
            f"{'Would send' if planned else 'Sent'} {plural(result['requests'], 'request')} "
            f"({money(result['cost_usd'])}) and the figures of "
            f"{plural(result['sessions'], 'session')} to {where}."
        )
    if result["removed"]:
        removed = plural(result["removed"], "request")
        yield Paragraph(f"{'Would take' if planned else 'Took'} {removed} off the server.")
    if planned:
        for kind in ("projects", "branches", "models"):
            yield Paragraph(", ".join(result[kind]) or "none", lead=f"{kind.capitalize():<10}")
        yield Note("The rest is numbers, times and ids. Add --json to see every row.")


def status(result: TeamStatus) -> Iterator[Block]:
    last, minutes = result["last_push"], result["every_minutes"]
    when = f"every {plural(minutes, 'minute')} while the daemon runs" if minutes else "by hand"
    if result["left"]:
        yield Paragraph(
            "You have left the team. This machine pushes nothing until you agree again."
        )
    else:
        yield Paragraph(f"This machine pushes as {result['user']} on {result['host']}, {when}.")
    if last and last["error"] and last["error"] != result["error"]:
        yield Paragraph(f"The last push, at {minute(last['at'])}, failed. {last['error']}")
    if result["error"]:
        yield Paragraph(result["error"])
    if team := result["team"]:
        yield Paragraph(f"{team['server']} has {plural(len(team['machines']), 'machine')}.")
        if machines := [
            [
                m["user"],
                m["host"],
                minute(m["pushed_at"] or "unfinished"),
                "this one" if m["this"] else "",
            ]
            for m in team["machines"]
        ]:
            yield Gap()
            yield Table(["User", "Host", "Last push", ""], machines, align="<<<<", flexible=1)
    groups = {
        "pushed": result["shared"],
        "waits for you": result["waiting"],
        "stays here": result["kept"],
    }
    if projects := [
        [each["name"], each["folder"], f"{each['sessions']:,}", standing]
        for standing, group in groups.items()
        for each in group
    ]:
        yield Gap()
        yield Table(["Project", "Folder", "Sessions", ""], projects, align="<<><", flexible=1)
    if result["waiting"] or result["kept"]:
        yield Note("To share one, run `agentctx team push --project FOLDER`.")


def left(result: Left) -> Iterator[Block]:
    hosts = ", ".join(
        f"{each['host']} ({plural(each['requests'], 'request')})" for each in result["machines"]
    )
    verb = "This would take" if result["dry_run"] else "Took"
    if hosts:
        yield Paragraph(f"{verb} all that {result['user']} sent off {result['server']}: {hosts}.")
    else:
        yield Paragraph(f"{result['server']} has nothing of {result['user']}.")
