"""`agentctx fix`"""

import os
import sys
from typing import Annotated, Literal

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument
from agentctx.cli.output import Result, confirm, show
from agentctx.core import fix_phrases as wording
from agentctx.core.errors import UsageError
from agentctx.core.formats import plural
from agentctx.core.text import safe


def fix(
    action: Annotated[Literal["list", "apply", "undo"], Argument(help="What to do.")] = "list",
    id: Annotated[str | None, Argument(metavar="[ID]", help="As the list gives it.")] = None,
    days: options.Days = 30,
    repo: options.Checkout = None,
    yes: options.Yes = False,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """List fixes for this project, apply or undo one, and see whether it worked."""
    if (action == "list") != (id is None):
        raise UsageError("Use `agentctx fix`, `agentctx fix apply ID` or `agentctx fix undo ID`.")
    if action == "list":
        result = dispatch("fixes", screen=not as_json, days=days, repo=repo)
        show(result, as_json, lambda listed: _list(listed, repo is not None))
        return
    asked: Result = {"id": id, "repo": repo} | ({"days": days} if action == "apply" else {})
    result = dispatch(f"{action}_fix", here=True, dry_run=True, **asked)
    lines = [f"{action.capitalize()}: {result['title']}", result["path"]]
    lines += [f"  {line}" for line in result["diff"] or ["It is already as it was."]]
    lines += [result["risk"]] * (action == "apply")
    print(*map(safe, lines), sep="\n", file=sys.stderr if as_json else sys.stdout, flush=True)
    if not dry_run:
        confirm("Make this change?", yes)
        result = dispatch(f"{action}_fix", here=True, **asked)
    said = "Nothing was changed." if dry_run else "Undone."
    if action == "apply" and not dry_run:
        said = "Applied, from the next session on. `agentctx fix` and the digest follow it up.\n"
        said += f"To undo it: {safe(wording.command('undo', result, repo is not None))}"
    show(result, as_json, lambda _: print(said))


def _list(result: Result, anywhere: bool) -> None:
    from agentctx.cli.views import fixes
    from agentctx.cli.views.screen import Screen

    screen = Screen()
    screen.say(f"Fixes for {result['project']}", "bold")
    for offer in result["fixes"]:
        screen.heading(f"{offer['title']} ({wording.saving(offer)})")
        screen.say(f"{offer['evidence']} {offer['risk']}")
        print(f"  {safe(wording.command('apply', offer, anywhere))}")
    if result["fixes"]:
        screen.say()
        screen.note("Estimates assume that the agent acts the same, and they do not add up.")
    elif not os.path.isdir(result["project"]):
        screen.say("Its folder is gone, so there is nothing to change.")
    else:
        screen.say(
            f"Nothing to offer from {plural(result['sessions'], 'Claude Code session')} here. "
            "--days 0 looks further back, and `agentctx audit` has advice for every agent."
        )
    fixes.follow_ups(screen, result["follow_ups"])
