"""The rows of a session's waterfall, and of the calls to blame."""

from collections.abc import Iterator

from agentctx.core import phrases
from agentctx.core.formats import count, money, plural
from agentctx.core.phrases import Plain

REQUEST_COLUMNS = ["#", "Input", "Read", "Write", "Out", "Ctx", "Delta", "Activity"]
WASTE_COLUMNS = ["Waste", "#", "Call", "Tokens x requests", "Cost"]
_COUNTS = ("input", "cache_read", "cache_write", "output", "context")


def thread_title(thread: Plain) -> str:
    name = "Main thread" if thread["role"] == "main" else f"{thread['role']} {thread['id']}"
    return f"{name[0].upper()}{name[1:]}: {plural(len(thread['requests']), 'request')}"


def request_rows(request: Plain) -> Iterator[list[str]]:
    notes = [activity(call) for call in request["calls"]] or [""]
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


def activity(call: Plain) -> str:
    flag = f"[{call['waste']}] " if call["waste"] else ""
    if call["kind"] in ("read", "edit") and call["files"]:
        names = dict.fromkeys(file["path"].rpartition("/")[2] for file in call["files"])
        return f"{flag}{call['kind']} {', '.join(names)}"
    return flag + str(call["tool"] if call["kind"] == "mcp" else call["subject"])


def blamed(call: Plain, result: Plain) -> list[str]:
    main = call["thread"] == result["session"]["id"]
    measured = call["later_requests"]
    return [
        call["waste"],
        f"{'' if main else 'sub '}{call['turn'] or '-'}",
        call["subject"],
        f"{count(call['tokens'])} x {call['later_requests']}" if measured else "-",
        phrases.cost(call["cost_usd"], result["totals"]) if measured else "-",
    ]
