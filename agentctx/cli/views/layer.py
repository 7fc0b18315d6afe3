"""`audit --layer`: the worst offenders in one class."""

from agentctx.cli.output import Result
from agentctx.cli.views.screen import Screen
from agentctx.core import layer_phrases as wording
from agentctx.core import phrases

SHOWN = 25


def view(result: Result) -> None:
    screen, rows = Screen(), result["rows"]
    screen.say(f"Layer {result['layer']}: {phrases.scope(result['scope'])}", "bold")
    screen.note(wording.TITLES[result["layer"]])
    screen.say()
    if not rows:
        screen.say("Nothing found.")
        return
    header, cells, align = wording.table(result, rows[:SHOWN])
    screen.table(header, cells, align=align)
    if more := rows[SHOWN:]:
        screen.note(f"... and {len(more):,} more, which --json lists.")
