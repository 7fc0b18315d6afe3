"""`agentctx doctor`"""

from typing import Annotated

from agentctx.cli import options
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import present
from agentctx.core import caller
from agentctx.views import doctor as views


def doctor(
    fix: Annotated[bool, Option("--fix", help="Make the repairs that are safe.")] = False,
    notify: Annotated[bool, Option("--notify", help="Also send a test notification.")] = False,
    only: Annotated[str | None, Option(metavar="A,B", help="Only these checks.")] = None,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Check the installation, and say how to mend what is wrong."""
    from agentctx.core.folders import user_folders
    from agentctx.operations.doctor import table

    ids = (only or "").replace(",", " ").split()
    result = table.examine(caller.current(), user_folders(), fix, notify, ids)
    present(result, as_json, views.examination)
    if not result["ok"]:
        raise SystemExit(1)
