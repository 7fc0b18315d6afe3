"""The list of sessions, and `audit --session`: each thread's requests, then the calls to blame."""

from collections.abc import Container, Iterator
from os.path import basename

from agentctx.api.sessions import SessionAudit, SessionList, ThreadTurns, ToolCall, Turn
from agentctx.core.formats import count, minute, money, plural, session_name, shorten
from agentctx.views import ledger
from agentctx.views.blocks import Block, Gap, Heading, Note, Paragraph, Table, Title
from agentctx.views.totals import cost, headline, incomplete, sums, token_classes

BLAMED = 10


def listing(result: SessionList) -> Table:
    rows, several = [], result["scope"]["project"] is None
    for each in result["sessions"]:
        hours, minutes = divmod(each["seconds"] // 60, 60)
        length = f"{hours}h{minutes:02}m" if hours else f"{minutes}m"
        names = [minute(each["ended"])[5:], session_name(each["id"], each["title"]), each["agent"]]
        if several:
            names.append(shorten(basename(each["project"]), 20))
        rows.append([*names, length, *(sums(each) if each["requests"] else ["n/a"] * 3)])
    names = ["Last active", "Session", "Agent", *(["Project"] if several else [])]
    header = [*names, "Length", "Reqs", "Tokens", "Cost"]
    return Table(header, rows, align="<" * len(names) + ">>>>", flexible=1)


def session(result: SessionAudit) -> Iterator[Block]:
    yield Title(f"Session {result['session']['id']}")
    if title := result["session"]["title"]:
        yield Paragraph(title, "strong", quotes=True)
    yield Paragraph(origin(result))
    yield Paragraph(headline(result["totals"]))
    for thread in result["threads"]:
        yield Heading(thread_title(thread))
        if thread["requests"]:
            rows = (request_rows(each, incomplete(result)) for each in thread["requests"])
            yield waterfall([row for each in rows for row in each])
        yield Table((), [[activity(call)] for call in thread["calls_without_usage"]], align="<")
    if result["waste"]:
        yield Gap()
        yield waste(result, BLAMED)
    if more := result["waste"][BLAMED:]:
        yield Note(f"... and {len(more):,} more, which --json lists.")
    yield from causes(result, short=True)


def origin(result: SessionAudit) -> str:
    each = result["session"]
    return ", ".join(filter(None, [each["agent"], each["project"], minute(each["started"])]))


def causes(result: SessionAudit, short: bool = False) -> Iterator[Block]:
    if result["ledger"]:
        yield Gap()
        yield ledger.table(result, short)
    yield Gap()
    yield from ledger.notes(result)


def thread_title(thread: ThreadTurns) -> str:
    name = "Main thread" if thread["role"] == "main" else f"{thread['role']} {thread['id']}"
    return f"{name[0].upper()}{name[1:]}: {plural(len(thread['requests']), 'request')}"


def waterfall(rows: list[list[str]]) -> Table:
    header = ["#", "Input", "Read", "Write", "Out", "Ctx", "Delta", "Activity"]
    return Table(header, rows, align=">>>>>>><", flexible=7)


def request_rows(request: Turn, lacking: Container[str]) -> Iterator[list[str]]:
    """Yield the request's row of the waterfall, and a row for each further call that it made."""
    notes = [activity(call) for call in request["calls"]] or [""]
    if request["purpose"] != "turn":
        notes = [f"({request['purpose']})"]
    if broke := request["cache_break"]:
        label = "COMPACTED" if request["compacted"] else f"BREAK: {broke['cause']}"
        extra = f" +{money(broke['extra_usd'])}" if broke["extra_usd"] else ""
        notes = [label + extra, *filter(None, notes)]
    delta = request["delta"]
    change = "" if delta is None else f"+{count(delta)}" if delta >= 0 else count(delta)
    billed = token_classes(request, lacking)
    yield [str(request["turn"]), *billed, count(request["context"]), change, notes[0]]
    for note in notes[1:]:
        yield [""] * 7 + [note]


def activity(call: ToolCall) -> str:
    flag = f"[{call['waste']}] " if call["waste"] else ""
    if call["kind"] in ("read", "edit") and call["files"]:
        names = dict.fromkeys(file["path"].rpartition("/")[2] for file in call["files"])
        return f"{flag}{call['kind']} {', '.join(names)}"
    return flag + (call["tool"] if call["kind"] == "mcp" else call["subject"])


def waste(result: SessionAudit, limit: int | None = None) -> Table:
    rows = []
    for call in result["waste"][:limit]:
        thread = "" if call["thread"] == result["session"]["id"] else "sub "
        figures = "-", "-"
        if later := call["later_requests"]:
            figures = f"{count(call['tokens'])} x {later}", cost(call["cost_usd"], result["totals"])
        turn = f"{thread}{call['turn'] or '-'}"
        rows.append([call["waste"] or "", turn, call["subject"], *figures])
    header = ["Waste", "#", "Call", "Tokens x requests", "Cost"]
    return Table(header, rows, align="<><>>", flexible=2)
