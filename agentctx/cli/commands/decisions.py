"""`agentctx decisions`"""

from typing import Annotated, Literal

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import Result, show
from agentctx.cli.views import notes
from agentctx.core.errors import UsageError

REVIEW = "Review with `agentctx decisions approve ID` or `agentctx decisions reject ID`."


def decisions(
    action: Annotated[Literal["list", "approve", "reject"], Argument(help="What to do.")] = "list",
    ids: Annotated[
        list[str] | None, Argument(metavar="[ID]...", help="As 3 or DECISION-003; or the title.")
    ] = None,
    mine: Annotated[
        bool, Option("--mine", help="Propose decisions from the messages of commits.")
    ] = False,
    days: options.Days = 90,
    dry_run: Annotated[bool, Option("--dry-run", help="With --mine: add nothing.")] = False,
    repo: options.Checkout = None,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """List, approve and reject decisions, or find some in git history."""
    if (action == "list") == bool(ids) or (action != "list" and (mine or dry_run)):
        raise UsageError(f"That is not a complete command. {REVIEW}")
    if mine:
        show(dispatch("mine", here=True, days=days, dry_run=dry_run, repo=repo), as_json, _mined)
    elif ids:
        result = dispatch("review", ids=ids, approve=action == "approve", repo=repo)
        show(result, as_json, _list)
    else:
        show(dispatch("list_notes", kind="decisions", repo=repo), as_json, _list)


def _list(result: Result) -> None:
    notes.listed(result["decisions"])
    if not result["decisions"]:
        print('There are none yet. Add one: agentctx decide "..."')
    elif any(note["status"] == "pending" for note in result["decisions"]):
        print(REVIEW)


def _mined(result: Result) -> None:
    notes.listed(result["decisions"])
    if not result["decisions"]:
        print("No new commit message reads like a decision. --days 0 looks at all of them.")
    else:
        print(
            f"These were added as pending.\n{REVIEW}" if result["added"] else "Nothing was added."
        )
    if result["more"]:
        print(f"{result['more']} older ones are left for another run.")
