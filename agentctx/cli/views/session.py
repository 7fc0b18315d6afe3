"""`audit --session`: the waterfall of each thread, then the calls to blame."""

from collections.abc import Iterator

from agentctx.cli.output import Result
from agentctx.cli.views import audit
from agentctx.cli.views.screen import Screen
from agentctx.core import phrases
from agentctx.core.formats import count, money, plural

BLAMED = 10
_COUNTS = ("input", "cache_read", "cache_write", "output", "context")


def view(result: Result) -> None:
    screen, session, totals = Screen(), result["session"], result["totals"]
    screen.say(f"Session {session['id']}", "bold")
    started = session["started"][:16].replace("T", " ")
    screen.say(", ".join(filter(None, [session["agent"], session["project"], started])))
    screen.say(phrases.headline(totals))
    for thread in result["threads"]:
        name = "Main thread" if thread["role"] == "main" else f"{thread['role']} {thread['id']}"
        screen.heading(f"{name[0].upper()}{name[1:]}: {plural(len(thread['requests']), 'request')}")
        if thread["requests"]:
            screen.table(
                ["#", "Input", "Read", "Write", "Out", "Ctx", "Delta", "Activity"],
                [row for request in thread["requests"] for row in _rows(request)],
                align=">>>>>>><",
                flexible=7,
            )
        screen.table((), [[_activity(call)] for call in thread["calls_without_usage"]])
    if waste := result["waste"]:
        screen.say()
        screen.table(
            ["Waste", "#", "Call", "Tokens x requests", "Cost"],
            [_blamed(call, result) for call in waste[:BLAMED]],
            align="<><>>",
            flexible=2,
        )
        if more := waste[BLAMED:]:
            screen.note(f"... and {len(more):,} more, which --json lists.")
    audit.ledger(screen, result)
    screen.say()
    audit.notes(screen, result)


def _rows(request: Result) -> Iterator[list[str]]:
    notes = [_activity(call) for call in request["calls"]] or [""]
    if request["purpose"] != "turn":
        notes = [f"({request['purpose']})"]
    if broke := request["cache_break"]:
        label = "COMPACTED" if request["compacted"] else f"BREAK: {broke['cause']}"
        extra = f" +{money(broke['extra_usd'])}" if broke["extra_usd"] else ""
        notes = [label + extra, *filter(None, notes)]
    delta = request["delta"]
    change = "" if delta is None else "+" * (delta >= 0) + count(delta)
    yield [str(request["turn"]), *(count(request[name]) for name in _COUNTS), change, notes[0]]
    for note in notes[1:]:
        yield [""] * 7 + [note]


def _activity(call: Result) -> str:
    flag = f"[{call['waste']}] " if call["waste"] else ""
    if call["kind"] in ("read", "edit") and call["files"]:
        names = dict.fromkeys(file["path"].rpartition("/")[2] for file in call["files"])
        return f"{flag}{call['kind']} {', '.join(names)}"
    return flag + str(call["tool"] if call["kind"] == "mcp" else call["subject"])


def _blamed(call: Result, result: Result) -> list[str]:
    main = call["thread"] == result["session"]["id"]
    measured = call["later_requests"]
    return [
        call["waste"],
        f"{'' if main else 'sub '}{call['turn'] or '-'}",
        call["subject"],
        f"{count(call['tokens'])} x {call['later_requests']}" if measured else "-",
        phrases.cost(call["cost_usd"], result["totals"]) if measured else "-",
    ]
