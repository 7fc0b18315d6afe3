"""`agentctx fix`"""

import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from typing import Annotated, Literal

from agentctx.api import fix as api
from agentctx.api.scope import ScopeParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import confirm, present, print_blocks
from agentctx.core.errors import UsageError
from agentctx.views import fix as views
from agentctx.views.blocks import Block


def fix(
    action: Annotated[
        Literal["list", "plan", "apply", "undo"], Argument(help="What to do.")
    ] = "list",
    id: Annotated[
        str | None, Argument(metavar="[ID]", help="As the list gives it, or `plan`.")
    ] = None,
    days: options.Days = 30,
    since: options.Since = None,
    until: options.Until = None,
    everywhere: Annotated[
        bool, Option("--all", help="Go by all projects, and change your settings for all.")
    ] = False,
    repo: options.Checkout = None,
    agent: options.Agent = None,
    yes: options.Yes = False,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Lower the bill: see the plan, apply or undo it, and learn whether it worked."""
    if (action in ("list", "plan")) != (id is None):
        raise UsageError(
            "Use `agentctx fix`, `agentctx fix plan`, `agentctx fix apply ID` or "
            "`agentctx fix undo ID`. For all of the plan, the ID is `plan`."
        )
    scope, applying = ScopeParams(days, since, until, everywhere, repo, agent), action == "apply"
    if action == "plan":
        present(perform(api.SHOW_PLAN, scope, screen=not as_json), as_json, views.plan)
    elif id is None:
        present(perform(api.FIXES, scope, screen=not as_json), as_json, views.fixes)
    elif id == api.PLAN:
        _change_plan(api.FixParams(id, scope, dry_run), applying, yes, as_json)
    else:
        op, asked = api.APPLY_FIX if applying else api.UNDO_FIX, api.FixParams(id, scope, dry_run)
        change = perform(op, asked._replace(dry_run=True))
        _show(views.planned([change], applying), as_json)
        if not dry_run:
            change = perform(op, _agreed(asked, [change], yes))
        present(change, as_json, lambda done: views.changed(done, applying))


def _change_plan(asked: api.FixParams, applying: bool, yes: bool, as_json: bool) -> None:
    op = api.APPLY_PLAN if applying else api.UNDO_PLAN
    change = perform(op, asked._replace(dry_run=True))
    planned = views.planned(change["fixes"], applying)
    _show([*planned, *views.left_out(change), *views.joint_saving(change)], as_json)
    if change["fixes"] and not asked.dry_run:
        change = perform(op, _agreed(asked, change["fixes"], yes))
    present(change, as_json, lambda done: views.plan_changed(done, applying))


def _show(blocks: Iterable[Block], as_json: bool) -> None:
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        print_blocks(blocks)


def _agreed(asked: api.FixParams, edits: list[api.Edit], yes: bool) -> api.FixParams:
    """Ask the user, and return parameters that allow only the change that they saw."""
    confirm("Make this change?", yes)
    return asked if yes else asked._replace(approved=[line for e in edits for line in e["diff"]])
