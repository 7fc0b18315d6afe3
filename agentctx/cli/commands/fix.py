"""`agentctx fix`"""

import sys
from contextlib import redirect_stdout
from typing import Annotated, Literal

from agentctx.api.fix import APPLY_FIX, FIXES, UNDO_FIX, FixesParams, FixParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument
from agentctx.cli.output import confirm, present, print_blocks
from agentctx.core.errors import UsageError
from agentctx.views import fix as views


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
    applying, anywhere = action == "apply", repo is not None
    if id is None:
        listed = perform(FIXES, FixesParams(days, repo), screen=not as_json)
        present(listed, as_json, lambda _: views.fixes(listed, anywhere))
        return
    op = APPLY_FIX if applying else UNDO_FIX
    change = perform(op, FixParams(id, days, repo, dry_run=True))
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        print_blocks(views.planned(change, applying))
    if not dry_run:
        confirm("Make this change?", yes)
        change = perform(op, FixParams(id, days, repo))
    present(change, as_json, lambda _: views.changed(change, applying, anywhere))
