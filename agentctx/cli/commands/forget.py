"""`agentctx forget`"""

from typing import Annotated

from agentctx.api.store import FORGET, ForgetParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import confirm, present, warn_blocks
from agentctx.views import store as views


def forget(
    project: Annotated[str | None, Option(metavar="PATH", help="This repository.")] = None,
    session: Annotated[str | None, Option(metavar="ID", help="This session, by prefix.")] = None,
    since: options.Since = None,
    until: options.Until = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Remove history from all that agentctx keeps. The agents' own files are not touched."""
    asked = ForgetParams(project, session, since, until, dry_run)
    if not (yes or dry_run):
        warn_blocks(views.forgotten(perform(FORGET, asked._replace(dry_run=True))))
        confirm("This cannot be undone. Forget it?", yes)
    present(perform(FORGET, asked), as_json, views.forgotten)
