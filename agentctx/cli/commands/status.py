"""`agentctx status`"""

from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, show
from agentctx.cli.views import context
from agentctx.core import context_phrases as wording
from agentctx.core.errors import AgentctxError
from agentctx.core.formats import shorten


def status(
    check: Annotated[
        bool, Option("--check", help="Exit with 1 if it is stale or over a budget. For CI.")
    ] = False,
    repo: options.Checkout = None,
    as_json: options.Json = False,
) -> None:
    """How fresh .ai-context/ is, and how large."""
    result = dispatch("health", screen=not as_json, repo=repo, catch_up=True)
    show(result, as_json, lambda health: _view(health, check))
    context.conclude(result)
    if check and result["problems"]:
        raise AgentctxError("\n".join(result["problems"]))


def _view(health: Result, check: bool) -> None:
    from agentctx.cli.views.screen import Screen

    screen = Screen()
    if health["initialised"]:
        screen.say(wording.staleness(health["staleness"]), "bold")
        screen.say(wording.knowledge(health))
        for line in wording.outdated(health):
            screen.say(line)
        if health["task"]:
            screen.say(shorten(health["task"], 200), lead="Task: ")
        screen.say()
        screen.table(wording.BUDGET_COLUMNS, wording.budget_rows(health), align="<>><")
        screen.say()
        screen.note(wording.counting(health))
        if unhooked := wording.hooks(health):
            screen.say(unhooked)
    for problem in () if check else health["problems"]:
        screen.say(problem)
