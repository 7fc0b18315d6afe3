"""`agentctx savings`"""

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.output import Result, show
from agentctx.core import phrases
from agentctx.core import savings_phrases as wording


def savings(
    days: options.Days = 30,
    everywhere: options.All = False,
    repo: options.Repo = None,
    as_json: options.Json = False,
) -> None:
    """What the smart readers saved or lost, checked against the transcripts."""
    result = dispatch("savings", screen=not as_json, days=days, everywhere=everywhere, repo=repo)
    show(result, as_json, _view)


def _view(result: Result) -> None:
    from agentctx.cli.views.screen import Screen

    screen = Screen()
    screen.note(phrases.scope(result["scope"]))
    screen.say(wording.gross(result))
    if result["calls"]:
        screen.say(wording.net(result), "bold")
    if result["net"]:
        screen.say()
        screen.table(wording.COLUMNS, wording.rows(result))
        screen.say()
    for remark in wording.remarks(result):
        screen.note(remark)
