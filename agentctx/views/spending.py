"""What an agent is told of its session's cost and its project's."""

from collections.abc import Iterator

from agentctx.api.spending import OwnSession, Spending
from agentctx.core.formats import count, percent, session_name
from agentctx.views import advice, ledger, limits
from agentctx.views.blocks import Block, Heading, Note, Paragraph
from agentctx.views.scope import scope
from agentctx.views.totals import caveats, headline


def spending(result: Spending) -> Iterator[Block]:
    if "still_reading" in result:
        yield Paragraph(
            f"agentctx is still reading the transcripts ({percent(result['still_reading'])} done), "
            "so its totals would be too low. Ask again in a few seconds."
        )
        return
    project, session = result["project"], result["session"]
    metrics, covered = project["metrics"], scope(project["scope"])
    if session:
        yield from _session(session)
    if brief := result.get("limits"):
        yield from limits.for_agent(brief, session["id"] if session else "")
    if session or metrics["sessions"]:
        yield Paragraph(f"Project {covered}: {headline(project['totals'], metrics['sessions'])}.")
        if project["findings"]:
            yield Heading("What to change in the project:")
        yield from map(advice.bullet, project["findings"][: advice.TOP])
        yield from advice.plan(project)
        yield from map(Note, caveats(project, metrics["unmeasured_sessions"]))
    else:
        yield Paragraph(f"No sessions are recorded for {covered}.")
    yield from map(Note, result.get("notices", ()))


def _session(session: OwnSession) -> Iterator[Block]:
    totals = session["totals"]
    name = "This session" if session["is_callers"] else "Latest session here"
    called = session_name(session["id"], session["title"])
    yield Paragraph(f"{name} ({called}): {headline(totals)}.", quotes=True)
    if totals["requests"]:
        causes = ", ".join(
            f"{line['label'].lower()} {percent(ledger.share(line, totals))}"
            for line in session["ledger"][:3]
        )
        yield Paragraph(f"Context: {count(session['context'])} tokens. Spent on: {causes}.")
