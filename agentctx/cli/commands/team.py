"""One view of several machines, in your own PostgreSQL."""

import sys
from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, confirm, show, warn
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.formats import plural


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
    from agentctx.cli.views import team as views

    asks = sys.stdin.isatty() and not (yes or project or dry_run)
    word = _ask() if asks else {"yes": yes, "projects": project or []}
    # Here, because the password is in the caller's environment.
    result = dispatch("team_push", here=True, dry_run=dry_run, **word)
    show(result, as_json, views.pushed)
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
    from agentctx.cli.views import team as views

    result = dispatch("team_status", here=True)
    show(result, as_json, views.status)
    if result["error"]:
        sys.exit(1)


def leave(
    host: Annotated[str | None, Option(metavar="NAME", help="Only this machine of yours.")] = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Remove your rows from the server, and push no more. Your own history stays."""
    from agentctx.cli.views import team as views

    if not (yes or dry_run):
        warn(views.departure(dispatch("team_leave", here=True, host=host, dry_run=True)))
        confirm("What no store of yours still has cannot be sent again. Leave?", yes)
    show(dispatch("team_leave", here=True, host=host, dry_run=dry_run), as_json, views.left)


def _ask() -> Result:
    """Return the origins that the user agrees to and declines. No answer decides nothing."""
    state = dispatch("team_status", here=True)
    if not (waiting := state["waiting"]):
        return {}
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
            return {}
        if words in ({"all"}, {"y"}, {"yes"}):
            words = set(numbered)
        if words == {"none"} or words <= numbered.keys():
            answer: Result = {"agree": [], "decline": []}
            for number, each in numbered.items():
                answer["agree" if number in words else "decline"] += each["origins"]
            return answer


VERBS = [push, status, leave]
