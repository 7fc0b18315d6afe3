"""`agentctx init`"""

import sys
from contextlib import redirect_stdout
from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, confirm, show
from agentctx.cli.views import context
from agentctx.core.text import safe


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
        result = dispatch("withdraw", here=True, repo=repo, dry_run=dry_run)
        show(result, as_json, _withdrawn)
        return context.conclude(result)
    if dry_run or not yes:
        result = dispatch("init", here=True, repo=repo, dry_run=True)
        if dry_run:
            show(result, as_json, _plan)
            return context.conclude(result)
        with redirect_stdout(sys.stderr):
            _plan(result)
        confirm("Go ahead?", yes)
    result = dispatch("init", here=True, repo=repo)
    show(result, as_json, _done)
    return context.conclude(result)


def _plan(result: Result) -> None:
    print(safe(f"This writes {result['folder']}/ in {result['root']}, and sets up git hooks:"))
    context.hooks(result, planned=True)


def _done(result: Result) -> None:
    context.synced(result)
    print("Git hooks:")
    context.hooks(result)
    print(
        f"Nothing was staged. Commit {result['folder']}/ to share its notes and settings. git",
        "ignores your tasks and the generated files, which each commit refreshes. Next:",
        '  agentctx task "..."     the files and definitions for a task',
        '  agentctx gotcha "..."   record what the code does not show',
        "  agentctx connect all    let your agents call get_context",
        sep="\n",
    )


def _withdrawn(result: Result) -> None:
    if result["dry_run"]:
        print(safe(f"This would remove the git hooks, and stop syncing {result['root']}."))
    else:
        context.hooks(result)
        print(f"{result['folder']}/ is no longer synced. Delete it if you do not want its notes.")
