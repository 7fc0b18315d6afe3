"""The words for which history a report covers, and for there being none."""

from collections.abc import Iterator

from agentctx.api.scope import Covered, Elsewhere
from agentctx.core.formats import plural
from agentctx.views.blocks import Block, Line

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
    """Yield where agentctx looked, and how to try `verb` on the demo."""
    yield Line("No transcripts found. agentctx looked in:")
    yield from (Line(f"  {place}") for place in places)
    yield Line("If yours are elsewhere, add the folder under [roots] in the settings file that")
    yield Line("`agentctx sources` names. `agentctx doctor` finds folders that cannot be read.")
    yield Line("To see a report on generated sessions:")
    yield Line(f"  agentctx {verb} --demo")
