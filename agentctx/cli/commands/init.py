"""`agentctx init`"""

import sys
from contextlib import redirect_stdout
from typing import Annotated

from agentctx.api.context import INIT, PLAN_INIT, WITHDRAW, InRepo, SetupParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import conclude, confirm, present, print_blocks
from agentctx.views import context as views


def init(
    undo: Annotated[
        bool, Option("--undo", help="Remove the hooks and stop syncing. The folder stays.")
    ] = False,
    repo: options.Checkout = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Create .ai-context/ in this repository, and keep it fresh with git hooks."""
    if undo:
        withdrawn = perform(WITHDRAW, SetupParams(repo, dry_run))
        present(withdrawn, as_json, views.withdrawn)
        return conclude(views.hook_notes(withdrawn) + withdrawn["warnings"])
    if dry_run or not yes:
        plan = perform(PLAN_INIT, InRepo(repo))
        if dry_run:
            present(plan, as_json, views.init_plan)
            return conclude(views.hook_notes(plan) + plan["warnings"])
        with redirect_stdout(sys.stderr):
            print_blocks(views.init_plan(plan))
        conclude(views.hook_notes(plan))
        confirm("Go ahead?", yes)
    result = perform(INIT, InRepo(repo))
    present(result, as_json, views.initialised)
    return conclude(views.hook_notes(result) + result["warnings"], result["errors"])
