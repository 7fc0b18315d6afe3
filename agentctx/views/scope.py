"""The words for which history a report covers, and for there being none."""

import re
from collections.abc import Iterator

from agentctx.api.scope import Covered, Elsewhere
from agentctx.core import caller
from agentctx.core.formats import plural
from agentctx.views.blocks import Block, Command, Line, Paragraph

DEMO = "DEMO: generated sessions, not yours."


def scope(covered: Covered) -> str:
    if covered["days"]:
        when = f"last {plural(covered['days'], 'day')}"
    elif covered["since"] or covered["until"]:
        when = f"{(covered['since'] or 'the start')[:10]} to {(covered['until'] or 'now')[:10]}"
    else:
        when = "all time"
    return ", ".join(filter(None, [covered["project"] or "all projects", covered["agent"], when]))


def no_sessions(elsewhere: Elsewhere) -> str:
    for sessions, flags in (
        (elsewhere["at_other_times"], "--days 0"),
        (elsewhere["in_all_projects"], "--all"),
        (elsewhere["in_all"], "--all --days 0"),
    ):
        if sessions:
            return f"No sessions. `{flags}` would cover {plural(sessions, 'session')}."
    return "No sessions."


def no_transcripts(places: list[str], verb: str) -> Iterator[Block]:
    """Yield how to try `verb` on the demo, and where agentctx looked.

    The places come last, as their list may be longer than the screen.
    """
    yield Paragraph("No transcripts found. To see a report on generated sessions:")
    yield Command(f"agentctx {verb} --demo")
    yield Paragraph(
        "If yours are elsewhere, add the folder under [roots] in the settings file that "
        "`agentctx sources` names. `agentctx doctor` finds folders that cannot be read. "
        "agentctx looked in:"
    )
    yield from (Line(f"  {with_tilde(place)}") for place in places)


def with_tilde(text: str) -> str:
    """Return the text with ~ for the home folder, except in quotes, where no shell expands it."""
    return re.sub(rf"(?<!\S){re.escape(caller.current().home)}/", "~/", text)
