"""One view of several machines, in your own PostgreSQL."""

import sys
from typing import Annotated

from agentctx.api.base import NoParams
from agentctx.api.team import TEAM_LEAVE, TEAM_PUSH, TEAM_STATUS, LeaveParams, PushParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import confirm, present, warn, warn_blocks
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.formats import plural
from agentctx.views import team as views


def push(
    project: Annotated[
        list[str] | None,
        Option(metavar="PATH|NAME", help="Agree to this project, from now on. Repeatable."),
    ] = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Agree to every project that waits.")] = False,
) -> None:
    """Send the numbers of the projects that you agree to. No prompt, path or command is sent."""
    asks = sys.stdin.isatty() and not (yes or project or dry_run)
    result = perform(TEAM_PUSH, _ask() if asks else PushParams(dry_run, yes, project or ()))
    present(result, as_json, views.pushed)
    if dry_run or not result["waiting"]:
        return
    if not asks:
        waiting = ", ".join(each["name"] for each in result["waiting"])
        warn(f"Not sent until you agree: {waiting}.")
    advice = "Run `agentctx team push` at a terminal, or add --project PATH, or --yes for all."
    if not result["shared"]:
        nothing = "No project has been agreed to."
        raise AgentctxError(nothing) if asks else UsageError(f"{nothing} {advice}")
    if not asks:
        warn(advice)


def status(as_json: options.Json = False) -> None:
    """The server, its machines, which projects are pushed, and how the last push went."""
    result = perform(TEAM_STATUS, NoParams())
    present(result, as_json, views.status)
    if result["error"]:
        sys.exit(1)


def leave(
    host: Annotated[str | None, Option(metavar="NAME", help="Only this machine of yours.")] = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Remove your rows from the server, and push no more. Your own history stays."""
    if not (yes or dry_run):
        warn_blocks(views.left(perform(TEAM_LEAVE, LeaveParams(host, dry_run=True))))
        confirm("What no store of yours still has cannot be sent again. Leave?", yes)
    present(perform(TEAM_LEAVE, LeaveParams(host, dry_run)), as_json, views.left)


def _ask() -> PushParams:
    """Return the origins that the user agrees to and declines. No answer decides nothing."""
    state = perform(TEAM_STATUS, NoParams())
    if not (state["team"] and (waiting := state["waiting"])):
        return PushParams()
    warn(f"These projects do not go to {state['team']['server']} yet:")
    numbered = {str(number): each for number, each in enumerate(waiting, 1)}
    for number, each in numbered.items():
        sessions = plural(each["sessions"], "session")
        warn(f"{number:>4}  {each['name']}  ({sessions} in {each['folder'] or 'no folder'})")
    warn("The team would see their names, branches and numbers. Those you leave out stay here.")
    while True:
        question = "Send which? Numbers, all or none; Enter decides later: "
        print(question, end="", file=sys.stderr, flush=True)
        words = set(sys.stdin.readline().lower().replace(",", " ").split())
        if words <= {"n", "no"}:
            return PushParams()
        if words in ({"all"}, {"y"}, {"yes"}):
            words = set(numbered)
        if words == {"none"} or words <= numbered.keys():
            agree, decline = list[str](), list[str]()
            for number, each in numbered.items():
                (agree if number in words else decline).extend(each["origins"])
            return PushParams(agree=agree, decline=decline)


VERBS = [push, status, leave]
