"""`decide`, `decisions`, `gotcha` and `gotchas`."""

from collections.abc import Iterator

from agentctx.api import notes as api
from agentctx.core.formats import plural, session_name, shorten
from agentctx.views.blocks import Block, Line, Paragraph

HOW_TO_REVIEW = "Review with `agentctx {0} approve ID` or `agentctx {0} reject ID`."
INDENT = 24  # The width of an entry's id and status.


def recorded(note: api.Recorded) -> Iterator[Block]:
    how = "was added to" if note["new"] else "is already in"
    yield Line(f"{note['id'] or 'That'} {how} {note['file']}.")


def decisions(result: api.Decisions) -> Iterator[Block]:
    yield from _entries(result["decisions"])
    if not result["decisions"]:
        yield Line('There are none yet. Add one: agentctx decide "..."')
    elif any(note["status"] == "pending" for note in result["decisions"]):
        yield Line(HOW_TO_REVIEW.format("decisions"))


def mined(result: api.Mined) -> Iterator[Block]:
    yield from _entries(result["decisions"])
    if not result["decisions"]:
        yield Line("No new commit message reads like a decision. --days 0 looks at all of them.")
    elif result["added"]:
        yield Line("These were added as pending.")
        yield Line(HOW_TO_REVIEW.format("decisions"))
    else:
        yield Line("Nothing was added.")
    if result["more"]:
        yield Line(f"{result['more']} older commits are left for another run.")


def gotchas(result: api.Gotchas) -> Iterator[Block]:
    yield from _entries(result["gotchas"])
    for lesson in result["learned"]:
        yield Paragraph(lesson["text"], "strong", lead=_lead(lesson))
        yield from (Paragraph(line, "quiet", INDENT) for line in evidence(lesson))
    if result["learned"]:
        yield Line(HOW_TO_REVIEW.format("gotchas"))
    elif not result["gotchas"]:
        yield Line('There are none yet. Add one: agentctx gotcha "..."')


def reviewed_lessons(result: api.LearnedGotchas) -> Iterator[Block]:
    for lesson in result["learned"]:
        if lesson["status"] == "accepted":
            yield Line(f"{lesson['entry']} was added to {lesson['file']}: {lesson['text']}")
        else:
            yield Line(f"{lesson['id']} was rejected, and will not be proposed again.")


def details(note: api.NoteEntry) -> Iterator[str]:
    """Yield all that an entry says besides its title."""
    for label, text in [*note["fields"].items(), ("", note["text"])]:
        if text and text != note["title"]:
            yield f"{label}: {text}" if label else text


def evidence(lesson: api.LearnedGotcha) -> Iterator[str]:
    """Yield what the failures behind a learned gotcha cost, and the latest examples."""
    if "error" in lesson:
        yield f"Error: {lesson['error']}"
    yield (
        f"{plural(lesson['failures'], 'failure')} in {plural(lesson['sessions'], 'session')}, "
        f"in requests of {lesson['wasted_tokens']:,} billed tokens, cached ones included."
    )
    for each in lesson["evidence"]:
        yield f"{each['at'][:10]}, session {session_name(each['session'], None)}"
        yield f"failed: {shorten(each['failed'], 200)}"
        label = "worked" if each["outcome"] == "worked" else "got further"
        yield f"{label}: {shorten(each['worked'], 200)}"


def _entries(notes: list[api.NoteEntry]) -> Iterator[Block]:
    """Yield each entry's title. A pending one is shown whole, as all of it would reach agents."""
    for note in notes:
        pending = note["status"] == "pending"
        yield Paragraph(note["title"], "strong" if pending else "", lead=_lead(note))
        if pending:
            yield from (Paragraph(line, "quiet", INDENT) for line in details(note))


def _lead(entry: api.NoteEntry | api.LearnedGotcha) -> str:
    return f"{entry['id']:<14}{entry['status']:<10}"
