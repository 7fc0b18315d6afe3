"""`audit --session`: the waterfall of each thread, then the calls to blame."""

from agentctx.cli.output import Result
from agentctx.cli.views import audit
from agentctx.cli.views.screen import Screen
from agentctx.core import phrases
from agentctx.core import session_phrases as wording
from agentctx.core.formats import minute

BLAMED = 10


def view(result: Result) -> None:
    screen, session, totals = Screen(), result["session"], result["totals"]
    screen.say(f"Session {session['id']}", "bold")
    started = minute(session["started"])
    screen.say(", ".join(filter(None, [session["agent"], session["project"], started])))
    screen.say(phrases.headline(totals))
    for thread in result["threads"]:
        screen.heading(wording.thread_title(thread))
        if thread["requests"]:
            screen.table(
                wording.REQUEST_COLUMNS,
                [row for request in thread["requests"] for row in wording.request_rows(request)],
                align=">>>>>>><",
                flexible=7,
            )
        screen.table((), [[wording.activity(call)] for call in thread["calls_without_usage"]])
    if waste := result["waste"]:
        screen.say()
        screen.table(
            wording.WASTE_COLUMNS,
            [wording.blamed(call, result) for call in waste[:BLAMED]],
            align="<><>>",
            flexible=2,
        )
        if more := waste[BLAMED:]:
            screen.note(f"... and {len(more):,} more, which --json lists.")
    audit.ledger(screen, result)
    screen.say()
    audit.notes(screen, result)
